package hadoop

import (
	"errors"
	"io/fs"
	"strings"

	"github.com/howdah-dev/howdah/internal/storage"
)

// RemoteError is an exception that a server threw. It matches fs.ErrNotExist, fs.ErrExist,
// fs.ErrPermission or storage.ErrUnavailable when one of them is its meaning.
type RemoteError struct {
	// Class is the exception's full Java name.
	Class string
	// Message may end in a stack trace.
	Message string
}

// Name returns the exception's name without its package or outer class.
func (e *RemoteError) Name() string { return e.Class[strings.LastIndexAny(e.Class, ".$")+1:] }

func (e *RemoteError) Error() string {
	message, _, _ := strings.Cut(e.Message, "\n\tat ")
	return strings.TrimSpace(message) + " (" + e.Name() + ")"
}

// Is implements errors.Is.
func (e *RemoteError) Is(target error) bool {
	switch e.Name() {
	case "FileNotFoundException":
		return target == fs.ErrNotExist
	case "FileAlreadyExistsException":
		return target == fs.ErrExist
	case "AccessControlException", "AuthorizationException":
		return target == fs.ErrPermission
	case "StandbyException", "ObserverRetryOnActiveException", "RetriableException", "SafeModeException",
		"RMNotYetActiveException", "NotReplicatedYetException", "RecoveryInProgressException":
		return target == storage.ErrUnavailable
	}
	return false
}

// IsException reports whether a server threw the exception of that name, given without its package.
func IsException(err error, name string) bool {
	remote, ok := errors.AsType[*RemoteError](err)
	return ok && remote.Name() == name
}

// passing marks an error that may go away by itself, and leaves its text as it is.
type passing struct{ error }

func (p passing) Is(target error) bool { return target == storage.ErrUnavailable }
func (p passing) Unwrap() error        { return p.error }
