// Package seeded fixes the seed of property tests, so that every machine tries the same cases.
// Tests import it for that effect. Pass -rapid.seed=0 to try fresh ones.
package seeded

import (
	"flag"

	_ "pgregory.net/rapid" // defines the flags
)

func init() {
	for name, value := range map[string]string{"rapid.seed": "20240229", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
}
