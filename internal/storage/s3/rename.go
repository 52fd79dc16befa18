package s3

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"path"
	"slices"
	"strings"

	awss3 "github.com/aws/aws-sdk-go-v2/service/s3"
	"golang.org/x/sync/errgroup"

	"github.com/howdah-dev/howdah/internal/storage"
	"github.com/howdah-dev/howdah/internal/storage/tree"
)

const copiesAtOnce = 16

// Rename implements storage.FileSystem. It copies everything before it deletes anything, so a failure loses nothing,
// and the same call made again finishes the move of a folder.
func (b *Bucket) Rename(ctx context.Context, from, to string) error {
	return b.failed("move", from+" to "+to, b.rename(ctx, from, to))
}

// moveNote is the key that stands in a folder while it is the target of a move. Hadoop's jobs skip a name that begins with "_".
func moveNote(from, to string) string {
	sum := sha256.Sum256([]byte(from))
	return fmt.Sprintf("%s_howdah_moving_%x", prefix(to), sum[:8])
}

// HalfMoved implements storage.SlowMover.
func (b *Bucket) HalfMoved(ctx context.Context, from, to string) (bool, error) {
	_, err := b.head(ctx, moveNote(from, to))
	return err == nil, b.failed("stat", to, storage.IgnoreMissing(err))
}

func (b *Bucket) rename(ctx context.Context, from, to string) error {
	if from == "/" {
		return errRoot
	}
	info, err := b.stat(ctx, from)
	if err != nil {
		return err
	}
	if strings.HasPrefix(to, from+"/") {
		return errors.New("the target lies inside it")
	}
	if err = b.checkFree(ctx, to); errors.Is(err, fs.ErrExist) && info.IsDir() {
		if _, err = b.head(ctx, moveNote(from, to)); errors.Is(err, fs.ErrNotExist) {
			err = tree.ErrThere
		}
	}
	switch {
	case err != nil:
	case info.IsDir():
		err = b.moveFolder(ctx, from, to)
	default:
		if err = b.copy(ctx, object{key: key(from), tag: info.ID, size: info.Length}, key(to)); err == nil {
			err = b.deleteKeys(ctx, []string{key(from)})
		}
	}
	if err != nil {
		return err
	}
	return b.keepFolder(ctx, path.Dir(from))
}

func (b *Bucket) moveFolder(ctx context.Context, from, to string) error {
	var objects []object
	err := b.pages(ctx, from, nil, b.listPage, func(page []object, _ []string) error {
		objects = append(objects, page...)
		return nil
	})
	if err == nil {
		err = b.put(ctx, b.putting(moveNote(from, to), nil))
	}
	if err != nil {
		return err
	}
	// The flag of a dataset must not be seen ahead of its data.
	for _, flags := range []bool{false, true} {
		copies, ctx := errgroup.WithContext(ctx)
		copies.SetLimit(copiesAtOnce)
		for _, o := range objects {
			if isFlag := o.size == 0 || path.Base(o.key) == "_SUCCESS"; isFlag == flags {
				copies.Go(func() error { return b.copy(ctx, o, prefix(to)+strings.TrimPrefix(o.key, prefix(from))) })
			}
		}
		if err := copies.Wait(); err != nil {
			return err
		}
	}
	files, markers := splitKeys(objects)
	if err := b.deleteKeys(ctx, slices.Concat(files, innermostFirst(markers), []string{moveNote(from, to)})); err != nil {
		return err
	}
	if err := b.dropHollow(ctx, from); err != nil {
		return err
	}
	return b.keepFolder(ctx, to)
}

func (b *Bucket) copy(ctx context.Context, from object, to string) error {
	source := b.name + "/" + strings.NewReplacer("%2F", "/", "+", "%20").Replace(url.QueryEscape(from.key))
	switch {
	case strings.HasSuffix(to, "/") && from.size == 0:
		return b.put(ctx, b.putting(to, nil))
	case from.size > b.copyInParts:
		return b.copyParts(ctx, from, source, to)
	}
	_, err := b.client.CopyObject(ctx, &awss3.CopyObjectInput{
		Bucket: &b.name, Key: &to, CopySource: &source, CopySourceIfMatch: &from.tag, ServerSideEncryption: b.encryption, SSEKMSKeyId: b.encryptionKey,
	}, b.inRegion(ctx))
	return b.explain(ctx, err)
}

func (b *Bucket) copyParts(ctx context.Context, from object, source, to string) error {
	old, err := b.client.HeadObject(ctx, &awss3.HeadObjectInput{Bucket: &b.name, Key: &from.key}, b.inRegion(ctx))
	if err != nil {
		return b.explain(ctx, err)
	}
	u := upload{Bucket: b, ctx: ctx, key: to}
	defer u.abort()
	if err := u.begin(&awss3.CreateMultipartUploadInput{
		Metadata: old.Metadata, ContentType: old.ContentType, ContentEncoding: old.ContentEncoding,
		ContentDisposition: old.ContentDisposition, ContentLanguage: old.ContentLanguage, CacheControl: old.CacheControl,
	}); err != nil {
		return err
	}
	size := max(b.partSize, from.size/mostParts+1)
	for start := int64(0); start < from.size; start += size {
		part, err := b.client.UploadPartCopy(ctx, &awss3.UploadPartCopyInput{
			Bucket: &b.name, Key: &to, UploadId: u.id, PartNumber: u.nextPart(), CopySource: &source, CopySourceIfMatch: &from.tag,
			CopySourceRange: new(fmt.Sprintf("bytes=%d-%d", start, min(start+size, from.size)-1)),
		}, b.inRegion(ctx))
		if err != nil {
			return b.explain(ctx, err)
		}
		if part.CopyPartResult == nil {
			return errors.New("S3 did not confirm the copy of a part")
		}
		u.add(part.CopyPartResult.ETag)
	}
	return u.complete(nil)
}
