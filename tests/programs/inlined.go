// Plenty of inlined calls, here and in the library. It is only compiled.
package main

import (
	"fmt"
	"os"
	"sort"
	"strings"
)

func main() {
	words := strings.Fields(strings.Join(os.Args, " "))
	sort.Slice(words, func(a, b int) bool { return len(words[a]) < len(words[b]) })
	fmt.Println(words)
}
