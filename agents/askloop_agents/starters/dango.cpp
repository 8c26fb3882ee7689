// Super Dango Maker, a stick at a time. `askloop list dango` prints the rules.
#include <algorithm>
#include <charconv>
#include <iostream>
#include <numeric>
#include <random>
#include <vector>

bool holds_a_stick(const std::vector<int>& dangos) {
    static char line[1 << 16];  // millions of numbers are too many to print one by one
    char* end = line;
    for (int dango : dangos) {
        *end++ = ' ';
        end = std::to_chars(end, end + 5, dango).ptr;
    }
    std::cout << "? " << dangos.size();
    std::cout.write(line, end - line) << std::endl;  // endl flushes
    int sticks;
    std::cin >> sticks;
    return sticks > 0;
}

int main() {
    std::ios::sync_with_stdio(false);
    int n, m;
    std::cin >> n >> m;
    std::vector<int> pool(n * m);
    std::iota(pool.begin(), pool.end(), 1);
    std::mt19937 random;
    while (!pool.empty()) {
        // Take random dangos until they hold a stick, then drop each that it can do without.
        std::shuffle(pool.begin(), pool.end(), random);
        std::vector<int> stick;
        do {
            stick.insert(stick.end(), pool.end() - n, pool.end());
            pool.resize(pool.size() - n);
        } while (!holds_a_stick(stick));
        for (int i = stick.size() - 1; i >= 0; i--) {
            int dango = stick[i];
            stick.erase(stick.begin() + i);
            (holds_a_stick(stick) ? pool : stick).push_back(dango);
        }
        std::cout << '!';
        for (int dango : stick) std::cout << ' ' << dango;
        std::cout << std::endl;
    }
}
