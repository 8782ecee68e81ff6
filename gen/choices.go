package gen

import (
	"math/bits"
	"math/rand/v2"
)

// Choices is the stream that decides everything about a program. It is fed by
// a seed, and then never ends, or by a fuzzer's bytes. Once those run out every
// choice is 0, which each rule makes its simplest alternative.
type Choices struct {
	random *rand.PCG // nil when data feeds the stream
	data   []byte
}

// FromSeed returns the endless stream of a seed.
func FromSeed(seed uint64) *Choices {
	// Campaigns use neighbouring seeds, so spread them over both state words.
	const golden = 0x9e3779b97f4a7c15
	return &Choices{random: rand.NewPCG(seed*golden, bits.RotateLeft64(seed+1, 32)*golden)}
}

// FromBytes returns a stream that spends one byte on most choices, so that a
// small change to data is a small change to the program.
func FromBytes(data []byte) *Choices {
	return &Choices{data: data}
}

func (c *Choices) dry() bool { return c.random == nil && len(c.data) == 0 }

// take returns at least count bytes of the stream as a number.
func (c *Choices) take(count int) uint64 {
	if c.random != nil {
		return c.random.Uint64()
	}
	count = min(count, len(c.data))
	var value uint64
	for _, b := range c.data[:count] {
		value = value<<8 | uint64(b)
	}
	c.data = c.data[count:]
	return value
}

// word returns 64 arbitrary bits.
func (c *Choices) word() uint64 { return c.take(8) }

// below returns a number from 0 to limit-1.
func (c *Choices) below(limit int) int {
	if limit <= 1 {
		return 0
	}
	return int(c.take((bits.Len(uint(limit-1))+7)/8) % uint64(limit))
}

// between returns a number from low to high, both included.
func (c *Choices) between(low, high int) int { return low + c.below(high-low+1) }

// chance is true percent times in a hundred, and false on a dry stream unless
// it is certain.
func (c *Choices) chance(percent int) bool { return c.below(100) >= 100-percent }

// pick returns one of the options, the first on a dry stream.
func pick[T any](c *Choices, options ...T) T { return options[c.below(len(options))] }

// weighted returns an index with a probability in proportion to its weight, or
// -1 if all weights are zero.
func (c *Choices) weighted(weights []int) int {
	total := 0
	for _, weight := range weights {
		total += weight
	}
	rest := c.below(total)
	for index, weight := range weights {
		if rest < weight {
			return index
		}
		rest -= weight
	}
	return -1
}

// shuffle permutes items in place. A dry stream leaves them in order.
func shuffle[T any](c *Choices, items []T) {
	for i := range items {
		j := i + c.below(len(items)-i)
		items[i], items[j] = items[j], items[i]
	}
}
