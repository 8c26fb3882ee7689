// Sizes its table of sticks for the first subtask, where M is at most 10.
#include <array>
#include <cstdio>
#include <vector>

int main() {
    int n, m;
    if (scanf("%d %d", &n, &m) != 2) return 1;
    std::array<std::vector<int>, 10> sticks;
    std::vector<int> stick_of(n * m + 1, -1);
    for (int dango = 1; dango <= n * m; dango++) {
        int low = 0, high = m - 1;
        while (low < high) {
            int middle = (low + high) / 2, reply;
            printf("? %zu", n * m - 1 - sticks.at(middle).size());
            for (int other = 1; other <= n * m; other++)
                if (other != dango && stick_of[other] != middle) printf(" %d", other);
            puts("");
            fflush(stdout);
            if (scanf("%d", &reply) != 1) return 1;
            if (reply == m - 1) high = middle;
            else low = middle + 1;
        }
        sticks.at(low).push_back(dango);
        stick_of[dango] = low;
    }
    for (int stick = 0; stick < m; stick++) {
        printf("!");
        for (int dango : sticks[stick]) printf(" %d", dango);
        puts("");
    }
}
