package s3

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	awss3 "github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/howdah-dev/howdah/internal/storage"
	"github.com/howdah-dev/howdah/internal/storage/tree"
)

var errRoot = errors.New("it is the whole bucket")

// Remove implements storage.FileSystem.
func (b *Bucket) Remove(ctx context.Context, name string) error {
	return b.failed("delete", name, b.remove(ctx, name, func() error {
		first, err := b.firstKeys(ctx, name, 3)
		if err != nil {
			return err
		}
		keys := []string{prefix(name)}
		for _, o := range first {
			if o.key == claim(name) {
				keys = []string{o.key, prefix(name)}
			} else if o.key != prefix(name) {
				return tree.ErrNotEmpty
			}
		}
		return b.deleteKeys(ctx, keys)
	}))
}

// RemoveAll implements storage.FileSystem.
func (b *Bucket) RemoveAll(ctx context.Context, name string) error {
	return b.failed("delete", name, storage.IgnoreMissing(b.remove(ctx, name, func() error {
		var folders []string
		err := b.pages(ctx, name, nil, b.listPage, func(objects []object, _ []string) error {
			files, markers := splitKeys(objects)
			folders = append(folders, markers...)
			return b.deleteKeys(ctx, files)
		})
		if err != nil {
			return err
		}
		if err := b.deleteKeys(ctx, innermostFirst(folders)); err != nil {
			return err
		}
		return b.dropHollow(ctx, name)
	})))
}

// dropHollow is for the stores whose folders are real, and go on being listed when their last key is gone. It deletes no file.
func (b *Bucket) dropHollow(ctx context.Context, name string) error {
	var inner []string
	err := b.pages(ctx, name, new("/"), b.listPage, func(_ []object, prefixes []string) error {
		inner = append(inner, prefixes...)
		return nil
	})
	for _, below := range inner {
		if err == nil && len(below) > len(prefix(name)) {
			err = b.dropHollow(ctx, "/"+strings.TrimSuffix(below, "/"))
		}
	}
	if err != nil {
		return err
	}
	return b.deleteKeys(ctx, []string{prefix(name)})
}

func splitKeys(objects []object) (files, markers []string) {
	for _, o := range objects {
		if strings.HasSuffix(o.key, "/") {
			markers = append(markers, o.key)
		} else {
			files = append(files, o.key)
		}
	}
	return files, markers
}

// innermostFirst suits the stores whose folders are real, and go only when they are empty.
func innermostFirst(markers []string) []string {
	slices.Sort(markers)
	slices.Reverse(markers)
	return markers
}

func (b *Bucket) remove(ctx context.Context, name string, removeFolder func() error) error {
	if name == "/" {
		return errRoot
	}
	info, err := b.stat(ctx, name)
	switch {
	case err != nil:
	case info.IsDir():
		err = removeFolder()
	default:
		err = b.deleteKeys(ctx, []string{key(name)})
	}
	if err != nil {
		return err
	}
	return b.keepFolder(ctx, path.Dir(name))
}

// keepFolder marks a folder that has lost its last key, and would otherwise vanish.
func (b *Bucket) keepFolder(ctx context.Context, name string) error {
	if name == "/" {
		return nil
	}
	first, err := b.firstKeys(ctx, name, 1)
	if err == nil && len(first) == 0 {
		err = b.put(ctx, b.putting(prefix(name), nil))
	}
	if errors.Is(err, fs.ErrPermission) { // keys are often good for one prefix only
		return nil
	}
	return err
}

func (b *Bucket) deleteKeys(ctx context.Context, keys []string) error {
	size := 1
	if b.bulkDelete {
		size = int(b.deletePage)
	}
	for batch := range slices.Chunk(keys, size) {
		if err := b.deleteBatch(ctx, batch); err != nil {
			return err
		}
	}
	return nil
}

func (b *Bucket) deleteBatch(ctx context.Context, keys []string) error {
	if len(keys) == 1 {
		_, err := b.client.DeleteObject(ctx, &awss3.DeleteObjectInput{Bucket: &b.name, Key: &keys[0]}, b.inRegion(ctx))
		return storage.IgnoreMissing(b.explain(ctx, err))
	}
	batch := &types.Delete{Quiet: new(true)}
	for _, key := range keys {
		batch.Objects = append(batch.Objects, types.ObjectIdentifier{Key: &key})
	}
	// Older stores insist on Content-MD5.
	result, err := b.client.DeleteObjects(ctx, &awss3.DeleteObjectsInput{Bucket: &b.name, Delete: batch},
		b.inRegion(ctx), awss3.WithAPIOptions(smithyhttp.AddContentChecksumMiddleware))
	if err != nil {
		return b.explain(ctx, err)
	}
	for _, left := range result.Errors { // the call succeeds even if no key is deleted
		if err := storage.IgnoreMissing(b.refusal(0, aws.ToString(left.Code), aws.ToString(left.Message))); err != nil {
			return fmt.Errorf("%s stays: %w", aws.ToString(left.Key), err)
		}
	}
	return nil
}
