// Package executor holds what the executors have in common.
package executor

// Fate is what became of a command.
type Fate int

// The fates of a command. They are stored, so their numbers stay.
const (
	// Exited means that it ran, and that Code or Signal says how it ended.
	Exited Fate = iota
	// NeverStarted means that it has not run, and that Run may be given its key.
	NeverStarted
	// Unstartable means that it was refused; Reason says why.
	Unstartable
	// Lost means that it is dead, and did not end by itself or was not seen to.
	Lost
	// Unknown means that it may be alive somewhere out of reach.
	Unknown
)
