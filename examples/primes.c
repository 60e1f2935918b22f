/* A small, slow program to draw a flame graph of. It finds primes in two ways and sorts their
 * spellings. scripts/demo builds it with plain `cc -O2 -g` and records it. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    LIMIT = 4000000,
    ROUNDS = 4,
};

typedef char spelling[12];

static bool is_prime(int number)
{
    for (int divisor = 2; divisor * divisor <= number; divisor++)
        if (number % divisor == 0)
            return false;
    return true;
}

static int count_by_division(void)
{
    int count = 0;
    for (int number = 2; number < LIMIT; number++)
        count += is_prime(number);
    return count;
}

static void cross_out_multiples(bool *composite, int prime)
{
    for (int multiple = 2 * prime; multiple < LIMIT; multiple += prime)
        composite[multiple] = true;
}

static int spell_by_sieve(spelling *primes)
{
    static bool composite[LIMIT];
    memset(composite, 0, sizeof composite);
    int count = 0;
    for (int number = 2; number < LIMIT; number++) {
        if (composite[number])
            continue;
        cross_out_multiples(composite, number);
        snprintf(primes[count++], sizeof *primes, "%d", number);
    }
    return count;
}

static int compare_spellings(const void *a, const void *b)
{
    return strcmp(a, b);
}

int main(void)
{
    static spelling primes[LIMIT / 10];
    int count = 0;
    for (int round = 0; round < ROUNDS; round++) {
        count = spell_by_sieve(primes);
        qsort(primes, (size_t)count, sizeof *primes, compare_spellings);
    }
    printf("There are %d primes below %d; the last in alphabetical order is %s.\n", count, LIMIT,
           primes[count - 1]);
    return count_by_division() == count ? EXIT_SUCCESS : EXIT_FAILURE;
}
