// Hotel, by finding every teleporter. `askloop list hotel` prints the rules.
#include <algorithm>
#include <iostream>
#include <numeric>
#include <vector>

int main() {
    std::ios::sync_with_stdio(false);
    int n;
    std::cin >> n;
    std::vector<int> group(n + 1);  // rooms that are known to be joined share a label
    std::iota(group.begin(), group.end(), 0);
    for (int room = 1; room <= n; room++) {
        int low = 1, high = n;
        while (low < high) {
            int middle = (low + high) / 2, yes;
            std::cout << "? " << room << " 1 " << middle - low + 1;
            for (int option = low; option <= middle; option++) std::cout << ' ' << option;
            std::cout << std::endl;  // endl flushes
            std::cin >> yes;
            if (yes) high = middle;
            else low = middle + 1;
        }
        int from = group[room], to = group[low];
        std::replace(group.begin(), group.end(), from, to);
    }
    std::cout << "! " << std::count(group.begin(), group.end(), group[1]);
    for (int room = 1; room <= n; room++)
        if (group[room] == group[1]) std::cout << ' ' << room;
    std::cout << std::endl;
}
