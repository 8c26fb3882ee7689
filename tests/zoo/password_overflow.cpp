// Keeps the password in 32 bits.
#include <cstdio>
#include <vector>

int main() {
    int n;
    if (scanf("%d", &n) != 1) return 1;
    std::vector<int> codes;
    for (int code = 0; (int)codes.size() < n; code++)
        if (__builtin_popcount(code) == 6) codes.push_back(code);

    std::vector<unsigned> password(n);
    for (int bit = 0; bit < 13; bit++) {
        std::vector<int> asked;
        for (int i = 0; i < n; i++)
            if (codes[i] >> bit & 1) asked.push_back(i + 1);
        if (asked.empty()) continue;
        printf("? %zu", asked.size());
        for (int i : asked) printf(" %d", i);
        puts("");
        fflush(stdout);
        long long reply;
        if (scanf("%lld", &reply) != 1) return 1;
        for (int i = 0; i < n; i++)
            if (!(codes[i] >> bit & 1)) password[i] |= reply;
    }
    printf("!");
    for (unsigned value : password) printf(" %u", value);
    puts("");
}
