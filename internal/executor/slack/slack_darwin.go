// Package slack has nothing to set on macOS.
package slack

// Relax does nothing.
func Relax() {}

// Relaxed calls fork.
func Relaxed(fork func()) { fork() }

// Usual calls fork.
func Usual(fork func()) { fork() }
