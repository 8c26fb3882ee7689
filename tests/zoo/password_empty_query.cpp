// Sends all 13 queries, even one that no index takes part in.
#include <cstdio>
#include <vector>

int main() {
    int n;
    if (scanf("%d", &n) != 1) return 1;
    std::vector<int> codes;
    for (int code = 0; (int)codes.size() < n; code++)
        if (__builtin_popcount(code) == 6) codes.push_back(code);

    std::vector<long long> password(n);
    for (int bit = 0; bit < 13; bit++) {
        int count = 0;
        for (int code : codes) count += code >> bit & 1;
        printf("? %d", count);
        for (int i = 0; i < n; i++)
            if (codes[i] >> bit & 1) printf(" %d", i + 1);
        puts("");
        fflush(stdout);
        long long reply;
        if (scanf("%lld", &reply) != 1 || reply < 0) return 0;
        for (int i = 0; i < n; i++)
            if (!(codes[i] >> bit & 1)) password[i] |= reply;
    }
    printf("!");
    for (long long value : password) printf(" %lld", value);
    puts("");
}
