// Package hcat shows a metastore as a file system, in which tables and partitions can be looked for and deleted.
package hcat

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"
	"sync"

	"github.com/howdah-dev/howdah/internal/hive"
	"github.com/howdah-dev/howdah/internal/hive/metastore"
	"github.com/howdah-dev/howdah/internal/storage"
	"github.com/howdah-dev/howdah/internal/storage/tree"
)

const scheme = "hcat://"

// Remotes adds the scheme hcat to other file systems.
type Remotes struct {
	storage.Remotes
	site *hive.Site

	mu     sync.Mutex
	opened map[[2]string]*catalog
}

// New returns the site's metastores, with others for every other scheme.
func New(site *hive.Site, others storage.Remotes) *Remotes {
	return &Remotes{Remotes: others, site: site, opened: map[[2]string]*catalog{}}
}

// Open implements storage.Remotes.
func (r *Remotes) Open(root, user string) (storage.FileSystem, error) {
	servers, ours := strings.CutPrefix(root, scheme)
	if !ours {
		return r.Remotes.Open(root, user)
	}
	if strings.HasSuffix(servers, ",hcat:") {
		return nil, errors.New("write the servers of a metastore as hcat://host:port,host:port/database/table")
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	key := [2]string{root, user}
	if r.opened[key] == nil {
		client, err := r.site.Metastore(servers, user)
		if err != nil {
			return nil, err
		}
		r.opened[key] = &catalog{site: r.site, client: client, servers: servers, user: user}
	}
	return r.opened[key], nil
}

// Close ends the idle connections to metastores.
func (r *Remotes) Close() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, c := range r.opened {
		c.client.Close()
	}
}

type catalog struct {
	unsupported
	site          *hive.Site
	client        *metastore.Client
	servers, user string
}

func (c *catalog) failed(operation, text string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s %s%s%s: %w", operation, scheme, c.servers, text, err)
}

// Lstat finds a table, or any partition that has the values. As in Oozie, the partition of a table that is not there is an error.
func (c *catalog) Lstat(ctx context.Context, text string) (fs.FileInfo, error) {
	n, err := parseName(text)
	var table metastore.Table
	if err == nil {
		table, err = c.client.Table(ctx, n.database, n.table)
	}
	if n.spec == nil && errors.Is(err, metastore.ErrNoTable) {
		err = fs.ErrNotExist
	} else if n.spec != nil && err == nil {
		var found [][]string
		if found, err = c.client.Partitions(ctx, table, n.spec); err == nil && len(found) == 0 {
			err = fs.ErrNotExist
		}
	}
	if err != nil {
		return nil, c.failed("look for", text, err)
	}
	return &tree.Info{Base: path.Base(text)}, nil
}

// RemoveAll drops a table, or every partition that has the values.
func (c *catalog) RemoveAll(ctx context.Context, text string) error {
	n, err := parseName(text)
	if err != nil {
		return c.failed("drop", text, err)
	}
	return c.failed("drop", text, c.site.AsUser(ctx, c.servers, c.user, func(client *metastore.Client) error {
		if n.spec == nil {
			return client.DropTable(ctx, n.database, n.table)
		}
		table, err := client.Table(ctx, n.database, n.table)
		if err != nil {
			return err
		}
		found, err := client.Partitions(ctx, table, n.spec)
		for _, values := range found {
			if err == nil {
				err = client.DropPartition(ctx, table, values)
			}
		}
		return err
	}))
}

// MoveToTrash implements storage.Trash. What becomes of the data is for the metastore to decide.
func (c *catalog) MoveToTrash(ctx context.Context, text, _ string) error {
	return c.RemoveAll(ctx, text)
}

func (c *catalog) Reader(ctx context.Context) fs.FS { return reader{ctx, c} }

type reader struct {
	ctx     context.Context
	catalog *catalog
}

func (r reader) Stat(text string) (fs.FileInfo, error) { return r.catalog.Lstat(r.ctx, "/"+text) }

func (r reader) Open(text string) (fs.File, error) {
	return nil, r.catalog.failed("open", "/"+text, errUnsupported)
}
