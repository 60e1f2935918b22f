// Computes, sorts and allocates for the given number of milliseconds.
package main

import (
	"os"
	"sort"
	"strconv"
	"time"
)

func mix(x uint64) uint64 { return (x ^ x>>7) * 0x9e3779b97f4a7c15 }

//go:noinline
func hotLoop(x uint64) uint64 {
	for i := 0; i < 400000; i++ {
		x = mix(x)
	}
	return x
}

//go:noinline
func sortWords(x uint64) int {
	var words []string
	for i := 0; i < 2000; i++ {
		x = mix(x)
		words = append(words, strconv.FormatUint(x, 16))
	}
	sort.Strings(words)
	return len(words[0])
}

func main() {
	milliseconds, _ := strconv.Atoi(os.Args[1])
	end := time.Now().Add(time.Duration(milliseconds) * time.Millisecond)
	for x := uint64(1); time.Now().Before(end); {
		x = hotLoop(x) + uint64(sortWords(x))
	}
}
