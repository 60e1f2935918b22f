// A workload of heavily inlined standard library code: sorting, maps and regular expressions.
#include <algorithm>
#include <cstdio>
#include <map>
#include <random>
#include <regex>
#include <string>
#include <vector>

namespace
{

std::vector<std::string> make_words(std::mt19937 &random, size_t count)
{
    std::vector<std::string> words(count);
    for (auto &word : words)
        word = "key" + std::to_string(random() % 50000) + "@host" + std::to_string(random() % 97);
    return words;
}

size_t count_distinct(const std::vector<std::string> &words)
{
    std::map<std::string, int> counts;
    for (const auto &word : words)
        counts[word]++;
    return counts.size();
}

size_t count_matches(const std::vector<std::string> &words)
{
    const std::regex pattern("[a-z]+([0-9]*7)@(host|node)[1-4][0-9]?");
    return std::count_if(words.begin(), words.end(),
                         [&](const std::string &word) { return std::regex_match(word, pattern); });
}

} // namespace

int main()
{
    std::mt19937 random(1);
    size_t sum = 0;
    for (int round = 0; round < 18; round++) {
        auto words = make_words(random, 100000);
        sum += count_distinct(words) + count_matches(words);
        std::sort(words.begin(), words.end());
        sum += words.front().size();
    }
    std::printf("%zu\n", sum);
}
