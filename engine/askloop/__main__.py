from askloop.cli.main import main

main()
