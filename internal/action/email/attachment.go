package email

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"mime"
	"os"
	"path/filepath"
	"slices"

	gomail "github.com/wneessen/go-mail"

	"github.com/howdah-dev/howdah/internal/action"
	"github.com/howdah-dev/howdah/internal/model"
	"github.com/howdah-dev/howdah/internal/storage"
)

// maxAttached is above what mail servers take, and bounds the memory of one message.
const maxAttached = 64 << 20

func (s relay) findAttachment(paths action.Paths, name string) (storage.Path, error) {
	file, err := paths.Data(name)
	switch {
	case err != nil:
		return file, faultf(codeAttachment, "cannot attach %s: %v", name, err)
	case file.Root() == "" && len(s.AttachFrom) == 0:
		return file, localRefusal(file)
	}
	return file, nil
}

func localRefusal(file storage.Path) error {
	return faultf(codeAttachment, "cannot attach %s: it is a local file, and is in no folder under mail.attach_from in howdah.yaml", file)
}

// checkOnDisk keeps this machine's own files from being mailed, by whatever link or mount they are reached.
func (d *delivery) checkOnDisk(file storage.Path) error {
	if _, local := file.FS.(storage.Local); !local {
		return nil
	}
	name, err := filepath.EvalSymlinks(file.OnDisk())
	switch {
	case err != nil:
		return err
	case isWithin(name, d.home) || isWithin(name, d.relay.PasswordFile):
		return faultf(codeAttachment, "cannot attach %s: it is one of Howdah's own files", file)
	case file.Root() == "" && !slices.ContainsFunc(d.relay.AttachFrom, func(dir string) bool { return isWithin(name, dir) }):
		return localRefusal(file)
	case storage.CheckInMount(file) != nil:
		return faultf(codeAttachment, "cannot attach %s: %v", file, storage.CheckInMount(file))
	}
	return nil
}

// isWithin compares files and not names, since a file system may ignore case.
func isWithin(name, dir string) bool {
	outer, err := os.Stat(dir)
	for previous := ""; err == nil && name != previous; previous, name = name, filepath.Dir(name) {
		if info, err := os.Stat(name); err == nil && os.SameFile(info, outer) {
			return true
		}
	}
	return false
}

// attach reads every file before anything is sent, so that no message leaves with one missing.
func (d *delivery) attach(ctx context.Context) error {
	d.message.UnsetAllAttachments() // it runs again if a file system was down
	room := int64(maxAttached)
	for _, file := range d.attachments {
		content, err := d.read(ctx, file, room)
		if _, tooLarge := errors.AsType[*storage.TooLargeError](err); tooLarge {
			return faultf(codeAttachment, "cannot attach %s: the attachments are larger than the limit of %d MiB", file, maxAttached>>20)
		}
		if err != nil && action.Classify(err).Severity == model.SeverityTransient {
			return err
		}
		if err != nil {
			return model.AsFault(fmt.Errorf("cannot attach %s: %w", file, err), model.SeverityError, codeSend)
		}
		room -= int64(len(content))
		// The library spells a name that is not ASCII only in the older way, which it keeps in Content-Type.
		d.message.AttachReadSeeker(file.Base(), bytes.NewReader(content), func(f *gomail.File) {
			f.Header.Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": file.Base()}))
		})
	}
	return nil
}

func (d *delivery) read(ctx context.Context, file storage.Path, limit int64) ([]byte, error) {
	if err := d.checkOnDisk(file); err != nil {
		return nil, err
	}
	if info, err := file.Stat(ctx); err == nil && !info.Mode().IsRegular() {
		return nil, faultf(codeAttachment, "cannot attach %s: it is not a plain file", file)
	}
	return file.ReadAll(ctx, limit)
}
