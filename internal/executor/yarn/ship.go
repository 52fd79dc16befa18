package yarn

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/howdah-dev/howdah/internal/hadoop/wire"
	"github.com/howdah-dev/howdah/internal/storage"
	"github.com/howdah-dev/howdah/internal/storage/archive"
)

const (
	// maxFiles keeps an application within what the ResourceManager can store.
	maxFiles = 5000
	// shippers is how many of one attempt's files are looked at or uploaded at once.
	shippers = 8
)

// resource is a file in HDFS that YARN brings to a container.
type resource struct {
	link   string
	source storage.Path
	info   fs.FileInfo
	unpack bool
}

// message returns a StringLocalResourceMapProto.
func (r resource) message() wire.Message {
	const archiveType, fileType, cachedForUser = 1, 2, 2
	kind := int64(fileType)
	if r.unpack {
		kind = archiveType
	}
	server := url.URL{Host: r.nameNode()}
	location := wire.Message{}.Text(1, "hdfs").Text(2, server.Hostname()).Text(4, r.source.Name)
	port, err := strconv.ParseInt(server.Port(), 10, 32)
	if err != nil {
		port = -1
	}
	described := wire.Message{}.Bytes(1, location.Int(3, port)).Int(2, r.info.Size()).Int(3, r.info.ModTime().UnixMilli()).Int(4, kind).Int(5, cachedForUser)
	return wire.Message{}.Text(1, r.link).Bytes(2, described)
}

func (r resource) nameNode() string { return strings.TrimPrefix(r.source.Root(), "hdfs://") }

// shipment is the files of one application. YARN links them under names of ours, since its launch script is a shell's.
type shipment struct {
	resources []resource
	links     map[string]string
	nameNodes []string
}

func (f *follower) ship(ctx context.Context) (*shipment, error) {
	s := &shipment{links: map[string]string{}}
	for _, file := range f.command.Files {
		if !filepath.IsLocal(file.Name) {
			return nil, fmt.Errorf("the name %q for %s leads out of the working folder", file.Name, file.Source)
		}
		if err := s.add(ctx, file); err != nil {
			return nil, err
		}
	}
	files := len(s.resources)
	s.resources = append(s.resources, resource{link: binaryLink}, resource{link: confLink})
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(shippers)
	group.Go(func() error { return f.uploads.binary(ctx, f.account, &s.resources[files]) })
	group.Go(func() error { return f.uploads.configuration(ctx, f.account, &s.resources[files+1]) })
	for i := range files {
		group.Go(func() error {
			source := s.resources[i].source
			return fetchError(source, f.place(ctx, &s.resources[i]))
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	for _, r := range s.resources {
		if !slices.Contains(s.nameNodes, r.nameNode()) {
			s.nameNodes = append(s.nameNodes, r.nameNode())
		}
	}
	return s, nil
}

func fetchError(source storage.Path, err error) error {
	if failed, ok := err.(*fs.PathError); ok && strings.HasSuffix(failed.Path, source.Name) { //nolint:errorlint // a wrapped one names another file
		err = failed.Err
	}
	if err != nil {
		return fmt.Errorf("fetch %s: %w", source, err)
	}
	return nil
}

// add ships a folder file by file: YARN would keep a stale copy of a whole one, whose time does not follow its contents.
func (s *shipment) add(ctx context.Context, file File) error {
	if len(s.links) >= maxFiles {
		return fmt.Errorf("the step ships more than the limit of %d files; put them in an archive", maxFiles)
	}
	info, err := file.Source.Stat(ctx)
	if err != nil {
		return fetchError(file.Source, err)
	}
	if !info.IsDir() {
		link := "file-" + strconv.Itoa(len(s.resources))
		s.links[file.Name] = link
		s.resources = append(s.resources, resource{link: link, source: file.Source, info: info, unpack: file.Unpack && archive.Known(file.Source.Base())})
		return nil
	}
	s.links[file.Name] = ""
	entries, err := file.Source.List(ctx)
	if err != nil {
		return fetchError(file.Source, err)
	}
	for _, entry := range entries {
		if err := s.add(ctx, File{Source: file.Source.Join(entry.Name()), Name: path.Join(file.Name, entry.Name())}); err != nil {
			return err
		}
	}
	return nil
}

// place points a resource at a file that YARN can fetch.
func (f *follower) place(ctx context.Context, r *resource) error {
	if !r.info.Mode().IsRegular() {
		return errors.New("it is neither a file nor a folder")
	}
	// A copy in a cache, ours or a node's, must not get round the file's permissions.
	if file, err := r.source.Open(ctx); err == nil {
		_ = file.Close()
	} else if errors.Is(err, fs.ErrPermission) || !isHDFS(r.source) {
		return err
	}
	// The name of the file itself does reach the launch script.
	if isHDFS(r.source) && plain(r.source.Base()) == r.source.Base() {
		return nil
	}
	return f.uploads.file(ctx, f.account, r)
}
