// Plenty of inlined calls, of every kind that compilers describe differently. It is only compiled.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>
#include <vector>

#define ALWAYS_INLINE inline __attribute__((always_inline))

static volatile long sink;

namespace shop
{
namespace
{
struct Till {
    ALWAYS_INLINE void ring(long amount);
};

void Till::ring(long amount)
{
    sink = sink * 3 + amount;
}
} // namespace

static ALWAYS_INLINE void serve(long amount)
{
    auto twice = [](long each) __attribute__((always_inline)) {
        Till().ring(each);
        sink = sink ^ each;
    };
    twice(amount);
}

__attribute__((noinline)) long count_words(int count, char **words)
{
    struct Local {
        static __attribute__((noinline)) long weigh(const std::string &word)
        {
            serve(static_cast<long>(word.size()));
            return sink;
        }
    };
    std::map<std::string, long> weights;
    for (int i = 0; i < count; i++)
        weights[words[i]] += Local::weigh(words[i]);
    std::vector<long> sorted;
    sorted.reserve(weights.size());
    for (const auto &entry : weights)
        sorted.push_back(entry.second);
    std::sort(sorted.begin(), sorted.end(), [](long a, long b) { return a > b; });
    return sorted.at(0);
}
} // namespace shop

int main(int count, char **words)
{
    std::printf("%ld\n", shop::count_words(count, words));
}
