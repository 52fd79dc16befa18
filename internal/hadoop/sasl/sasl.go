// Package sasl is the client's side of the two SASL mechanisms that Hadoop uses.
package sasl

import (
	"errors"
	"fmt"
	"slices"
)

// Protection is what is done to messages once both sides are known. Its values are SASL's own.
type Protection string

// The levels of protection.
const (
	Authentication Protection = "auth"
	Integrity      Protection = "auth-int"
	Privacy        Protection = "auth-conf"
)

// MaxWrap is the most that may be given to Wrap at once.
const MaxWrap = 60_000

var errTampered = errors.New("a message from the server fails its integrity check")

// Mechanism is one exchange, and then the protection of one connection.
// Wrap and Unwrap may run at the same time as each other, but not as themselves.
type Mechanism interface {
	// Step answers a challenge.
	Step(challenge []byte) (response []byte, err error)
	// Protection is "" until the server has proved who it is.
	Protection() Protection
	Wrap(message []byte) ([]byte, error)
	Unwrap(message []byte) ([]byte, error)
}

// choose returns the first acceptable level that is on offer.
func choose(acceptable, offered []Protection) (Protection, error) {
	for _, level := range acceptable {
		if slices.Contains(offered, level) {
			return level, nil
		}
	}
	return "", fmt.Errorf("the server offers the protection %v, but hadoop.rpc.protection here allows %v", offered, acceptable)
}
