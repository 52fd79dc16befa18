package dfs

import (
	"cmp"
	"errors"
	"io/fs"
	"strings"
	"syscall"

	"github.com/howdah-dev/howdah/internal/storage"
	"github.com/howdah-dev/howdah/internal/storage/tree"
)

// Exception returns the error for a Java exception that a NameNode or DataNode sent.
func Exception(class, message string) error {
	class = class[strings.LastIndexAny(class, ".$")+1:]
	message, _, _ = strings.Cut(strings.TrimSpace(message), "\n\tat ") // the stack trace
	message = cmp.Or(strings.Join(strings.Fields(message), " "), class)
	switch class {
	case "FileNotFoundException":
		if strings.Contains(message, "rename destination parent") {
			return tree.Because(fs.ErrNotExist, "the folder above the target does not exist")
		}
		return tree.ErrMissing
	case "FileAlreadyExistsException", "AlreadyBeingCreatedException":
		return tree.ErrThere
	case "PathIsNotEmptyDirectoryException":
		return tree.ErrNotEmpty
	case "ParentNotDirectoryException":
		return tree.ErrBelowFile
	case "AccessControlException", "AuthorizationException", "SecurityException", "InvalidToken":
		// Some calls pass a file in the way off as a lack of permission.
		if strings.Contains(message, " (is not a directory)") || strings.HasPrefix(message, "Parent path is not a directory") {
			return tree.ErrBelowFile
		}
		return tree.Because(fs.ErrPermission, message)
	case "NSQuotaExceededException", "DSQuotaExceededException", "QuotaByStorageTypeExceededException":
		return tree.Because(syscall.EDQUOT, message)
	case "StandbyException", "ObserverRetryOnActiveException", "RetriableException", "SafeModeException", "RecoveryInProgressException",
		"NotReplicatedYetException", "BlockMissingException", "NoNamenodesAvailableException", "RouterSafeModeException",
		"ConnectException", "SocketTimeoutException", "ConnectTimeoutException", "EOFException":
		return tree.Because(storage.ErrUnavailable, message)
	}
	// These have no class of their own.
	if strings.HasSuffix(message, " must both be directories") {
		return tree.ErrThere
	}
	for _, passing := range []string{"NameNode still not started", "in startup mode", "could only be written to", "could only be replicated to", "Failed to find datanode"} {
		if strings.Contains(message, passing) {
			return tree.Because(storage.ErrUnavailable, message)
		}
	}
	return tree.Because(nil, message)
}

// OwnFailure is for an error, which may be nil, on our side of a call. A keytab that is missing must not pass for the file.
func OwnFailure(err error) error {
	switch {
	case !errors.Is(err, fs.ErrNotExist):
		return err
	case errors.Is(err, storage.ErrUnavailable):
		return tree.Because(storage.ErrUnavailable, err.Error())
	}
	return tree.Because(nil, err.Error())
}
