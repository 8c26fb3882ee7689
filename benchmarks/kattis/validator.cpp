// Secure Password's interactor, in the Kattis convention, for the other tools to run.
#include <fstream>
#include <iostream>
#include <vector>

const int ACCEPT = 42, REJECT = 43;

int main(int, char** argv) {
    std::ios::sync_with_stdio(false);
    std::ifstream file(argv[1]);
    int n;
    file >> n;
    std::vector<long long> values(n), after(n + 1);
    for (auto& value : values) file >> value;
    for (int i = n - 1; i >= 0; i--) after[i] = after[i + 1] | values[i];
    std::cout << n << std::endl;

    char command = 0;
    for (int asked = 0; std::cin >> command && command == '?'; asked++) {
        int count, index;
        if (asked == 13 || !(std::cin >> count) || count < 1) return REJECT;
        std::vector<bool> seen(n + 1);
        long long reply = 0;
        while (count--) {
            if (!(std::cin >> index) || index < 1 || index > n || seen[index]) return REJECT;
            seen[index] = true;
            reply |= values[index - 1];
        }
        std::cout << reply << std::endl;
    }
    long long before = 0, said;
    for (int i = 0; i < n; before |= values[i++])
        if (command != '!' || !(std::cin >> said) || said != (before | after[i + 1])) return REJECT;
    return ACCEPT;
}
