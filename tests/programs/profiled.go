// Writes cpu.pb.gz and heap.pb.gz with Go's own profiler, and prints nothing.
package main

import (
	"os"
	"runtime"
	"runtime/pprof"
	"time"
)

type store struct{ blocks [][]byte }

var kept store
var sum uint64

func mix(value uint64) uint64 { return value*6364136223846793005 + value>>7 }

//go:noinline
func spin(length time.Duration) {
	for end := time.Now().Add(length); time.Now().Before(end); {
		for i := 0; i < 100000; i++ {
			sum = mix(sum + 1)
		}
	}
}

//go:noinline
func (s *store) fill(count int) {
	for i := 0; i < count; i++ {
		s.blocks = append(s.blocks, make([]byte, 4096))
	}
}

func create(name string) *os.File {
	file, err := os.Create(name)
	if err != nil {
		panic(err)
	}
	return file
}

func main() {
	runtime.MemProfileRate = 1
	pprof.StartCPUProfile(create("cpu.pb.gz"))
	spin(700 * time.Millisecond)
	pprof.StopCPUProfile()

	kept.fill(100)
	new(store).fill(300)
	runtime.GC()
	pprof.WriteHeapProfile(create("heap.pb.gz"))
}
