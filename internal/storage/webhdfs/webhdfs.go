// Package webhdfs reaches HDFS over HTTP.
package webhdfs

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"path"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/howdah-dev/howdah/internal/hadoop"
	"github.com/howdah-dev/howdah/internal/storage/dfs"
	"github.com/howdah-dev/howdah/internal/storage/tree"
)

// Servers is where WebHDFS is served.
type Servers struct {
	TLS bool
	// Hosts have their ports. One is active.
	Hosts []string
	// NameNode is the authority of the same file system's hdfs:// URI, for finding its token. It may be "".
	NameNode string
}

// Protocol is a dfs.Protocol.
type Protocol struct {
	site         *hadoop.Site
	transport    http.RoundTripper
	scheme, user string
	hosts        []string
	tokenService hadoop.Service
	// active is the index of the host to try first.
	active atomic.Int32
}

// New returns the protocol as user, or as ourselves if that is "".
func New(site *hadoop.Site, servers Servers, user string, transport http.RoundTripper) *Protocol {
	p := &Protocol{site: site, transport: transport, scheme: "http", user: user, hosts: servers.Hosts}
	if servers.TLS {
		p.scheme = "https"
	}
	if servers.NameNode != "" {
		p.tokenService, _ = site.NameNode(servers.NameNode) // with no NameNode there is no token for it
	}
	return p
}

var errNoStatus = errors.New("the reply is not WebHDFS's")

type status struct {
	PathSuffix, Type, Permission, Owner, Group  string
	Length, ModificationTime, BlockSize, FileID int64
	Replication                                 int
	EcBit, EncBit                               bool
}

func (s status) info(base string) *tree.Info {
	permission, _ := strconv.ParseUint(s.Permission, 8, 16)
	return &tree.Info{
		Base: base, Length: s.Length, Bits: dfs.Mode(permission, s.Type == "DIRECTORY"), Owner: s.Owner, Group: s.Group,
		Modified: time.UnixMilli(s.ModificationTime), Copies: s.Replication, BlockSize: s.BlockSize,
		ID: strconv.FormatInt(s.FileID, 10), Striped: s.EcBit, Encrypted: s.EncBit,
	}
}

func get(operation, name string, query url.Values) request {
	return request{method: http.MethodGet, operation: operation, name: name, query: query}
}

func put(operation, name string, query url.Values) request {
	return request{method: http.MethodPut, operation: operation, name: name, query: query}
}

func octal(mode fs.FileMode) []string { return []string{strconv.FormatUint(dfs.Permission(mode), 8)} }

// Stat implements dfs.Protocol.
func (p *Protocol) Stat(ctx context.Context, name string) (*tree.Info, error) {
	var reply struct{ FileStatus *status }
	if err := p.call(ctx, get("GETFILESTATUS", name, nil), &reply); err != nil || reply.FileStatus == nil {
		return nil, cmp.Or(err, errNoStatus)
	}
	return reply.FileStatus.info(path.Base(name)), nil
}

// List implements dfs.Protocol.
func (p *Protocol) List(ctx context.Context, name string) (infos []*tree.Info, err error) {
	type listing struct {
		FileStatuses *struct{ FileStatus []status }
	}
	for query := (url.Values{}); ; query.Set("startAfter", infos[len(infos)-1].Base) {
		var reply struct {
			DirectoryListing struct {
				PartialListing   listing
				RemainingEntries int
			}
		}
		page := &reply.DirectoryListing
		err := p.call(ctx, get("LISTSTATUS_BATCH", name, query), &reply)
		if errors.Is(err, errors.ErrUnsupported) { // before Hadoop 2.8
			infos, err = nil, p.call(ctx, get("LISTSTATUS", name, nil), &page.PartialListing)
		}
		if err != nil || page.PartialListing.FileStatuses == nil {
			return nil, cmp.Or(err, errNoStatus)
		}
		for _, s := range page.PartialListing.FileStatuses.FileStatus {
			infos = append(infos, s.info(s.PathSuffix))
		}
		if page.RemainingEntries == 0 || len(page.PartialListing.FileStatuses.FileStatus) == 0 {
			return infos, nil
		}
	}
}

// Read implements dfs.Protocol.
func (p *Protocol) Read(ctx context.Context, name string, _ *tree.Info, offset int64) (io.ReadCloser, error) {
	response, err := p.send(ctx, get("OPEN", name, url.Values{"offset": {strconv.FormatInt(offset, 10)}})) //nolint:bodyclose // the caller does
	if err != nil {
		return nil, err
	}
	return tree.Body{ReadCloser: response.Body, Broken: func(err error) error {
		return tree.Unreachable(ctx, "WebHDFS at "+response.Request.URL.Host, err)
	}}, nil
}

// verdict is the reply of the operations that can fail with no exception.
type verdict struct{ Boolean *bool }

func (p *Protocol) change(ctx context.Context, r request) error {
	var reply verdict
	err := p.call(ctx, r, &reply)
	if err == nil && reply.Boolean != nil && !*reply.Boolean {
		return errors.New("the NameNode declined, and gave no reason")
	}
	return err
}

// Mkdirs implements dfs.Protocol.
func (p *Protocol) Mkdirs(ctx context.Context, name string, mode, umask fs.FileMode) error {
	return p.change(ctx, put("MKDIRS", name, url.Values{"permission": octal(mode &^ umask), "unmaskedpermission": octal(mode)}))
}

// Delete implements dfs.Protocol.
func (p *Protocol) Delete(ctx context.Context, name string, recursive bool) (bool, error) {
	var reply verdict
	err := p.call(ctx, request{method: http.MethodDelete, operation: "DELETE", name: name, query: url.Values{"recursive": {strconv.FormatBool(recursive)}}}, &reply)
	return reply.Boolean != nil && *reply.Boolean, err
}

// Rename implements dfs.Protocol.
func (p *Protocol) Rename(ctx context.Context, from, to string, toTrash bool) error {
	// A NameNode checks this itself when it is given an option. HttpFS ignores options, and would move into a folder.
	if _, err := p.Stat(ctx, to); !errors.Is(err, fs.ErrNotExist) {
		return cmp.Or(err, tree.ErrThere)
	}
	if toTrash {
		err := p.change(ctx, put("RENAME", from, url.Values{"destination": {to}, "renameoptions": {"TO_TRASH"}}))
		if !errors.Is(err, errors.ErrUnsupported) { // before Hadoop 2.8
			return err
		}
	}
	return p.change(ctx, put("RENAME", from, url.Values{"destination": {to}, "renameoptions": {"NONE"}}))
}

// SetTime implements dfs.Protocol.
func (p *Protocol) SetTime(ctx context.Context, name string, modified time.Time) error {
	return p.change(ctx, put("SETTIMES", name, url.Values{"modificationtime": {strconv.FormatInt(modified.UnixMilli(), 10)}}))
}

// SetPermission implements dfs.Protocol.
func (p *Protocol) SetPermission(ctx context.Context, name string, mode fs.FileMode) error {
	return p.change(ctx, put("SETPERMISSION", name, url.Values{"permission": octal(mode)}))
}

// SetGroup implements dfs.Protocol.
func (p *Protocol) SetGroup(ctx context.Context, name, group string) error {
	return p.change(ctx, put("SETOWNER", name, url.Values{"group": {group}}))
}

// SetReplication implements dfs.Protocol.
func (p *Protocol) SetReplication(ctx context.Context, name string, copies int) error {
	return p.call(ctx, put("SETREPLICATION", name, url.Values{"replication": {strconv.Itoa(copies)}}), nil)
}

// TrashRoot implements dfs.Protocol.
func (p *Protocol) TrashRoot(ctx context.Context, name string) (string, error) {
	var reply struct{ Path string }
	err := p.call(ctx, get("GETTRASHROOT", name, nil), &reply)
	if errors.Is(err, errors.ErrUnsupported) { // before Hadoop 2.9
		err = p.call(ctx, get("GETHOMEDIRECTORY", "/", nil), &reply)
		reply.Path += "/.Trash"
	}
	if err != nil || !path.IsAbs(reply.Path) {
		return "", cmp.Or(err, errNoStatus)
	}
	return reply.Path, nil
}
