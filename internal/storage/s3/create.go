package s3

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"
	"time"

	awss3 "github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/howdah-dev/howdah/internal/storage"
	"github.com/howdah-dev/howdah/internal/storage/tree"
)

func (b *Bucket) putting(key string, content []byte) *awss3.PutObjectInput {
	request := &awss3.PutObjectInput{
		Bucket: &b.name, Key: &key, Body: bytes.NewReader(content), ServerSideEncryption: b.encryption, SSEKMSKeyId: b.encryptionKey,
	}
	if key[len(key)-1] == '/' {
		request.ContentType = new("application/x-directory")
	}
	return request
}

func (b *Bucket) put(ctx context.Context, request *awss3.PutObjectInput) error {
	_, err := b.client.PutObject(ctx, request, b.inRegion(ctx))
	return b.explain(ctx, err)
}

// ifNew is the If-None-Match of a write that must replace nothing.
func (b *Bucket) ifNew() *string {
	if b.conditional {
		return new("*")
	}
	return nil
}

func (b *Bucket) putNew(ctx context.Context, key string, content []byte) error {
	request := b.putting(key, content)
	request.IfNoneMatch = b.ifNew()
	return thereIfBeaten(b.put(ctx, request))
}

func thereIfBeaten(err error) error {
	if errors.Is(err, errCondition) {
		return tree.ErrThere
	}
	return err
}

// checkFree fails if a name is taken, or lies below a file.
func (b *Bucket) checkFree(ctx context.Context, name string) error {
	if _, err := b.stat(ctx, name); err == nil {
		return tree.ErrThere
	} else if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return b.checkAbove(ctx, name)
}

func (b *Bucket) checkAbove(ctx context.Context, name string) error {
	for above := path.Dir(name); above != "/"; above = path.Dir(above) {
		switch info, err := b.stat(ctx, above); {
		case err == nil && !info.IsDir():
			return tree.ErrBelowFile
		case err == nil || errors.Is(err, fs.ErrPermission): // keys are often good for one prefix only
			return nil
		case !errors.Is(err, fs.ErrNotExist):
			return err
		}
	}
	return nil
}

// MkdirAll implements storage.FileSystem.
func (b *Bucket) MkdirAll(ctx context.Context, name string) error {
	info, err := b.stat(ctx, name)
	if err == nil && !info.IsDir() {
		err = tree.ErrThere
	} else if errors.Is(err, fs.ErrNotExist) {
		if err = b.checkAbove(ctx, name); err == nil {
			err = b.put(ctx, b.putting(prefix(name), nil))
		}
	}
	return b.failed("mkdir", name, err)
}

// claim is the key that stands in a folder while MkdirNew makes it.
func claim(name string) string { return prefix(name) + "_howdah_new" }

// MkdirNew implements storage.FileSystem. Some stores let several callers win the race for a marker, so they race for a file first.
func (b *Bucket) MkdirNew(ctx context.Context, name string) error {
	err := b.checkFree(ctx, name)
	if err == nil {
		err = b.putNew(ctx, claim(name), nil)
	}
	if err == nil {
		err = b.markClaimed(ctx, name)
		_ = b.deleteKeys(ctx, []string{claim(name)}) // if it stays, Remove takes it with the folder
	}
	return b.failed("mkdir", name, err)
}

// markClaimed fails if another caller came and went between the check and the claim.
func (b *Bucket) markClaimed(ctx context.Context, name string) error {
	first, err := b.firstKeys(ctx, name, 2)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(first, func(o object) bool { return o.key != claim(name) }) {
		return tree.ErrThere
	}
	return b.put(ctx, b.putting(prefix(name), nil))
}

// Create implements storage.FileSystem. The file appears when it is closed.
func (b *Bucket) Create(ctx context.Context, name string) (storage.Writer, error) {
	if err := b.checkFree(ctx, name); err != nil {
		return nil, b.failed("create", name, err)
	}
	return tree.Writer{URI: b.root + name, To: &writer{upload: upload{Bucket: b, ctx: ctx, key: key(name)}}}, nil
}

// Touch implements storage.FileSystem.
func (b *Bucket) Touch(ctx context.Context, name string) error {
	file, err := b.Create(ctx, name)
	if err == nil {
		err = file.Close()
	}
	if errors.Is(err, fs.ErrExist) {
		return b.SetTime(ctx, name, time.Now())
	}
	return err
}

// SetTime implements storage.FileSystem, for a folder or an empty file. As in S3A, another file keeps its time.
func (b *Bucket) SetTime(ctx context.Context, name string, modified time.Time) error {
	info, err := b.stat(ctx, name)
	if err == nil && info.Length == 0 && name != "/" {
		request := b.putting(prefix(name), nil)
		if !info.IsDir() {
			if request = b.putting(key(name), nil); b.conditional {
				request.IfMatch = &info.ID
			}
		}
		request.Metadata = map[string]string{timeField: modified.UTC().Format(time.RFC3339Nano)}
		err = b.put(ctx, request)
	}
	return b.failed("set the time of", name, err)
}
