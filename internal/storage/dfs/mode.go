package dfs

import (
	"cmp"
	"fmt"
	"io/fs"
	"strconv"
	"strings"
)

const stickyBit = 0o1000

// Permission returns a mode as HDFS numbers it.
func Permission(mode fs.FileMode) uint64 {
	if mode&fs.ModeSticky != 0 {
		return uint64(mode.Perm()) | stickyBit
	}
	return uint64(mode.Perm())
}

// Mode is the reverse of Permission.
func Mode(permission uint64, isDir bool) fs.FileMode {
	mode := fs.FileMode(permission).Perm()
	if permission&stickyBit != 0 {
		mode |= fs.ModeSticky
	}
	if isDir {
		mode |= fs.ModeDir
	}
	return mode
}

// parseUmask reads 027, or what is to be allowed as in u=rwx,g=rx,o=.
func parseUmask(text string) (fs.FileMode, error) {
	text = cmp.Or(strings.TrimSpace(text), "022")
	if octal, err := strconv.ParseUint(text, 8, 9); err == nil {
		return fs.FileMode(octal), nil
	}
	var allowed fs.FileMode
	for clause := range strings.SplitSeq(text, ",") {
		who, what, ok := strings.Cut(strings.TrimSpace(clause), "=")
		if !ok || strings.Trim(who, "ugoa") != "" || strings.Trim(what, "rwx") != "" {
			return 0, fmt.Errorf("fs.permissions.umask-mode is %q, which is neither like 022 nor like u=rwx,g=rx,o=", text)
		}
		for bit := range 9 {
			if who != "" && !strings.ContainsAny(who, "a"+"ugo"[bit/3:][:1]) {
				continue
			}
			if allowed &^= 0o400 >> bit; strings.Contains(what, "rwx"[bit%3:][:1]) {
				allowed |= 0o400 >> bit
			}
		}
	}
	return fs.ModePerm &^ allowed, nil
}
