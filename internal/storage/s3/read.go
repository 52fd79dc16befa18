package s3

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	awss3 "github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/howdah-dev/howdah/internal/storage/tree"
)

// timeField is the metadata that holds a time given to SetTime, since an object's own cannot be set.
const timeField = "howdah-time"

// Reader implements storage.FileSystem.
func (b *Bucket) Reader(ctx context.Context) fs.FS {
	return tree.View{Context: ctx, Root: b.root, Source: source{b}}
}

// Lstat implements storage.FileSystem.
func (b *Bucket) Lstat(ctx context.Context, name string) (fs.FileInfo, error) {
	return fs.Stat(b.Reader(ctx), name)
}

func (b *Bucket) file(base string, size *int64, modified *time.Time, tag *string) *tree.Info {
	return &tree.Info{Base: base, Bits: 0o666, Length: aws.ToInt64(size), Modified: aws.ToTime(modified), ID: aws.ToString(tag), BlockSize: b.blockSize}
}

func folder(base string) *tree.Info { return &tree.Info{Base: base, Bits: fs.ModeDir | fs.ModePerm} }

func (b *Bucket) head(ctx context.Context, key string) (*tree.Info, error) {
	object, err := b.client.HeadObject(ctx, &awss3.HeadObjectInput{Bucket: &b.name, Key: &key}, b.inRegion(ctx))
	if err != nil {
		return nil, b.explain(ctx, err)
	}
	info := b.file(path.Base(key), object.ContentLength, object.LastModified, object.ETag)
	if set, err := time.Parse(time.RFC3339Nano, object.Metadata[timeField]); err == nil {
		info.Modified = set
	}
	return info, nil
}

// stat takes a name that is both an object and a folder for the object.
func (b *Bucket) stat(ctx context.Context, name string) (*tree.Info, error) {
	if name != "/" {
		if info, err := b.head(ctx, key(name)); !errors.Is(err, fs.ErrNotExist) {
			return info, err
		}
	}
	first, err := b.firstKeys(ctx, name, 1)
	info := folder(path.Base(name))
	switch {
	case err != nil:
		return nil, err
	case name == "/":
	case len(first) == 0:
		return nil, tree.ErrMissing
	case first[0].key == prefix(name):
		marker, err := b.head(ctx, prefix(name))
		if err == nil {
			info.Modified = marker.Modified
		} else if !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	default:
		info.Modified = first[0].modified
	}
	return info, nil
}

// object is a key as a listing gives it.
type object struct {
	key, tag string
	size     int64
	modified time.Time
}

var errEnough = errors.New("no more pages are needed")

// pages lists the keys below a folder. With the delimiter "/", it lists one level.
func (b *Bucket) pages(ctx context.Context, name string, delimiter *string, size int64, each func([]object, []string) error) error {
	pager := awss3.NewListObjectsV2Paginator(b.client, &awss3.ListObjectsV2Input{
		Bucket: &b.name, Prefix: new(prefix(name)), Delimiter: delimiter, MaxKeys: new(int32(size)),
	})
	for pager.HasMorePages() {
		page, err := pager.NextPage(ctx, b.inRegion(ctx))
		if err = b.explain(ctx, err); errors.Is(err, fs.ErrNotExist) {
			return errors.New("the endpoint answered a listing with Not Found, so it may not be an S3 service")
		} else if err != nil {
			return err
		}
		var objects []object
		var prefixes []string
		for _, o := range page.Contents {
			objects = append(objects, object{aws.ToString(o.Key), aws.ToString(o.ETag), aws.ToInt64(o.Size), aws.ToTime(o.LastModified)})
		}
		for _, p := range page.CommonPrefixes {
			prefixes = append(prefixes, aws.ToString(p.Prefix))
		}
		if err := each(objects, prefixes); errors.Is(err, errEnough) {
			break
		} else if err != nil {
			return err
		}
	}
	return nil
}

// firstKeys returns a folder's first entries, its marker among them. A page may be short and still not be the last.
func (b *Bucket) firstKeys(ctx context.Context, name string, count int) (first []object, err error) {
	err = b.pages(ctx, name, new("/"), int64(count)+1, func(objects []object, prefixes []string) error {
		first = append(first, objects...)
		for _, below := range prefixes {
			first = append(first, object{key: below})
		}
		if len(first) >= count {
			return errEnough
		}
		return nil
	})
	return first, err
}

// source is the bucket as a tree.Source.
type source struct{ *Bucket }

func (s source) Stat(ctx context.Context, name string) (*tree.Info, error) { return s.stat(ctx, name) }

func (s source) List(ctx context.Context, name string) ([]*tree.Info, error) {
	entries := map[string]*tree.Info{}
	err := s.pages(ctx, name, new("/"), s.listPage, func(objects []object, prefixes []string) error {
		for _, o := range objects {
			base := strings.TrimPrefix(o.key, prefix(name))
			entries[base] = s.file(base, &o.size, &o.modified, &o.tag)
		}
		for _, below := range prefixes {
			if base := strings.TrimSuffix(strings.TrimPrefix(below, prefix(name)), "/"); entries[base] == nil {
				entries[base] = folder(base)
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if len(entries) == 0 && name != "/" {
		return nil, tree.ErrMissing
	}
	// The first is the folder's marker. A path cannot name the others, and a pattern that matched ".." would reach the folder above.
	for _, unnamed := range []string{"", ".", ".."} {
		delete(entries, unnamed)
	}
	return slices.Collect(maps.Values(entries)), nil
}

func (s source) Read(ctx context.Context, name string, info *tree.Info, offset int64) (io.ReadCloser, error) {
	request := &awss3.GetObjectInput{Bucket: &s.name, Key: new(key(name))}
	if offset > 0 {
		request.Range, request.IfMatch = new(fmt.Sprintf("bytes=%d-", offset)), &info.ID
	}
	content, err := s.client.GetObject(ctx, request, s.inRegion(ctx))
	if err != nil {
		return nil, s.explain(ctx, err)
	}
	return tree.Body{ReadCloser: content.Body, Broken: func(err error) error { return s.unreachable(ctx, err) }}, nil
}
