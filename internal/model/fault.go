package model

import (
	"errors"
	"fmt"

	"github.com/howdah-dev/howdah/internal/diag"
)

// Severity says what a fault does to the run.
type Severity int

const (
	// SeverityError retries if the action asks for it, then takes the error edge.
	SeverityError Severity = iota
	// SeverityFailed ends the run as FAILED, without taking any edge.
	SeverityFailed
	// SeverityTransient retries a few times, then suspends the run.
	SeverityTransient
	// SeveritySuspend suspends the run until someone has mended the cause.
	SeveritySuspend
)

// Fault is a step's failure, with Oozie's code for it.
type Fault struct {
	Severity      Severity
	Code, Message string
	cause         error
}

func (f *Fault) Error() string { return f.Code + ": " + f.Message }

func (f *Fault) Unwrap() error { return f.cause }

// Faultf returns a fault with a formatted message.
func Faultf(severity Severity, code, format string, args ...any) *Fault {
	return &Fault{Severity: severity, Code: code, Message: fmt.Sprintf(format, args...), cause: diag.CauseIn(args)}
}

// AsFault returns err if it is a fault, else a fault of the given severity and code that describes it.
func AsFault(err error, severity Severity, code string) *Fault {
	if fault, ok := errors.AsType[*Fault](err); ok {
		return fault
	}
	return &Fault{Severity: severity, Code: code, Message: err.Error(), cause: err}
}
