// Walks n^4 steps to be sure of reaching the cycle, which passes 10^9 at n = 178.
#include <cstdio>
#include <cstdlib>
#include <vector>

bool lands(int start, long long steps, const std::vector<int>& rooms) {
    printf("? %d %lld %zu", start, steps, rooms.size());
    for (int room : rooms) printf(" %d", room);
    puts("");
    fflush(stdout);
    int reply;
    if (scanf("%d", &reply) != 1 || reply < 0) exit(0);
    return reply;
}

int landing(int n, int start, long long steps) {
    int low = 1, high = n;
    while (low < high) {
        int middle = (low + high) / 2;
        std::vector<int> rooms;
        for (int room = low; room <= middle; room++) rooms.push_back(room);
        if (lands(start, steps, rooms)) high = middle;
        else low = middle + 1;
    }
    return low;
}

int main() {
    int n;
    if (scanf("%d", &n) != 1) return 1;
    std::vector<int> cycle{landing(n, 1, 1LL * n * n * n * n)}, answer;
    for (int room; (room = landing(n, cycle.back(), 1)) != cycle[0];) cycle.push_back(room);
    for (int room = 1; room <= n; room++)
        if (lands(room, n, cycle)) answer.push_back(room);
    printf("! %zu", answer.size());
    for (int room : answer) printf(" %d", room);
    puts("");
}
