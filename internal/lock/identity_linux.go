package lock

import (
	"fmt"

	"golang.org/x/sys/unix"
)

// birthOf includes the time, since a new folder often gets the number of the one just removed.
func birthOf(name string) string {
	var stat unix.Statx_t
	if unix.Statx(unix.AT_FDCWD, name, 0, unix.STATX_INO|unix.STATX_BTIME, &stat) != nil || stat.Mask&unix.STATX_BTIME == 0 {
		return ""
	}
	return fmt.Sprint(stat.Ino, stat.Btime.Sec, stat.Btime.Nsec)
}
