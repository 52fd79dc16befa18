package lock

import (
	"fmt"

	"golang.org/x/sys/unix"
)

func birthOf(name string) string {
	var stat unix.Stat_t
	if unix.Stat(name, &stat) != nil {
		return ""
	}
	return fmt.Sprint(stat.Ino, stat.Btim.Sec, stat.Btim.Nsec)
}
