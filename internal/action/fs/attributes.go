package fs

import (
	"cmp"
	"context"
	"io/fs"
	"strconv"
	"strings"

	"github.com/howdah-dev/howdah/internal/action"
	"github.com/howdah-dev/howdah/internal/model"
	"github.com/howdah-dev/howdah/internal/storage"
)

// attributeChange is chmod, chgrp or setrep.
type attributeChange struct {
	verb, value string
	path        storage.Path
	// depth is how many levels of a folder's content change with it; below 0, all do.
	depth int
	apply func(context.Context, storage.Path) error
}

func readAttributeChange(field *model.Field, path storage.Path) (action.Operation, error) {
	c := attributeChange{verb: field.Name, path: path}
	if dirFiles := field.Attr("dir-files"); dirFiles == nil || strings.EqualFold(dirFiles.Text(), "true") {
		if c.depth = 1; field.Child("recursive") != nil {
			c.depth = -1
		}
	}
	switch field.Name {
	case "chmod":
		c.value = field.Attr("permissions").Text()
		mode, ok := parseMode(c.value)
		if !ok {
			return nil, faultf("FS010", "chmod %s: the permissions %q are neither like 755 nor like -rwxr-xr-x", path, c.value)
		}
		c.apply = func(ctx context.Context, p storage.Path) error { return p.FS.Chmod(ctx, p.Name, mode) }
	case "chgrp":
		c.value = field.Attr("group").Text()
		c.apply = func(ctx context.Context, p storage.Path) error { return p.FS.Chgrp(ctx, p.Name, c.value) }
	default:
		c.value, c.depth = field.Attr("replication-factor").Text(), 0
		copies, err := strconv.Atoi(c.value)
		if err != nil || copies < 1 {
			return nil, faultf("FS010", "setrep %s: the replication factor %q is not a number from 1 up", path, c.value)
		}
		c.apply = func(ctx context.Context, p storage.Path) error { return p.FS.SetReplication(ctx, p.Name, copies) }
	}
	return c, nil
}

func parseMode(text string) (mode fs.FileMode, ok bool) {
	if octal, err := strconv.ParseUint(text, 8, 10); err == nil && (len(text) == 3 || len(text) == 4) {
		if mode = fs.FileMode(octal & 0o777); octal&0o1000 != 0 {
			mode |= fs.ModeSticky
		}
		return mode, true
	}
	if len(text) != 10 {
		return 0, false
	}
	for i, letter := range []byte(text[1:]) {
		switch bit := fs.FileMode(0o400 >> i); {
		case letter == "rwx"[i%3]:
			mode |= bit
		case i == 8 && letter == 't':
			mode |= bit | fs.ModeSticky
		case i == 8 && letter == 'T':
			mode |= fs.ModeSticky
		case letter != '-':
			return 0, false
		}
	}
	return mode, true
}

func (c attributeChange) String() string { return c.verb + " " + c.value + " " + c.path.OnDisk() }
func (attributeChange) Repeatable() bool { return true }

func (c attributeChange) Do(ctx context.Context, _ bool) error {
	matches, err := glob(ctx, c.path, "FS009")
	if err == nil && len(matches) == 0 {
		return faultf("FS009", "%s %s: it does not exist", c.verb, c.path)
	}
	for _, match := range matches {
		if err := storage.CheckInMount(match); err != nil {
			return faultf("FS009", "refusing to %s %s: %v", c.verb, match, err)
		}
		if err := c.change(ctx, match, c.depth); err != nil {
			return failed("FS009", err)
		}
	}
	return err
}

// change does a folder's content first, since the folder's new mode may shut us out. It follows no link inside.
func (c attributeChange) change(ctx context.Context, path storage.Path, depth int) error {
	if depth != 0 {
		entries, err := path.List(ctx)
		err = storage.IgnoreMissing(err) // a file has no list
		for _, entry := range entries {
			below := depth - 1
			if !entry.IsDir() {
				below = 0
			}
			if err == nil && entry.Type()&fs.ModeSymlink == 0 {
				err = c.change(ctx, path.Join(entry.Name()), below)
			}
		}
		if err != nil {
			return err
		}
	}
	return cmp.Or(ctx.Err(), c.apply(ctx, path))
}
