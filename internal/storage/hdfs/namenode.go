// Package hdfs speaks HDFS's own protocols. Calls to the NameNode go over the site's shared connection,
// and colinmarc/hdfs moves the blocks.
package hdfs

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path"
	"strconv"
	"time"

	"github.com/howdah-dev/howdah/internal/hadoop"
	"github.com/howdah-dev/howdah/internal/hadoop/wire"
	"github.com/howdah-dev/howdah/internal/storage"
	"github.com/howdah-dev/howdah/internal/storage/dfs"
	"github.com/howdah-dev/howdah/internal/storage/tree"
)

// Protocol is a dfs.Protocol. The field numbers are those of Hadoop's ClientNamenodeProtocol.proto and hdfs.proto.
type Protocol struct {
	site   *hadoop.Site
	client *hadoop.Client
	user   string
	web    tree.Source
}

// New returns the protocol for a NameNode or name service, as user or as ourselves if that is "".
// web reads the files that only a Java client can.
func New(site *hadoop.Site, authority, user string, web tree.Source) (*Protocol, error) {
	service, err := site.NameNode(authority)
	if err != nil {
		return nil, err
	}
	return &Protocol{site: site, client: site.Client(service, user), user: user, web: web}, nil
}

func (p *Protocol) call(ctx context.Context, method string, request wire.Message) (wire.Fields, error) {
	reply, err := p.client.Call(ctx, method, request)
	if remote, ok := errors.AsType[*hadoop.RemoteError](err); ok {
		return nil, dfs.Exception(remote.Class, remote.Message)
	}
	return reply, dfs.OwnFailure(err)
}

func (p *Protocol) do(ctx context.Context, method string, request wire.Message) error {
	_, err := p.call(ctx, method, request)
	return err
}

// about begins a request with its path.
func about(name string) wire.Message { return wire.Message{}.Text(1, name) }

func permission(mode fs.FileMode) wire.Message {
	return wire.Message{}.Int(1, int64(dfs.Permission(mode)))
}

func readStatus(status wire.Fields, base string) *tree.Info {
	const isDir = 1
	return &tree.Info{
		Base: base, Length: status.Int(3), Bits: dfs.Mode(uint64(status.Message(4).Int(1)), status.Int(1) == isDir),
		Owner: status.Text(5), Group: status.Text(6), Modified: time.UnixMilli(status.Int(7)), Copies: int(status.Int(10)),
		BlockSize: status.Int(11), ID: strconv.FormatInt(status.Int(13), 10), Encrypted: status.Has(15), Striped: status.Has(17),
	}
}

// Stat implements dfs.Protocol.
func (p *Protocol) Stat(ctx context.Context, name string) (*tree.Info, error) {
	reply, err := p.call(ctx, "getFileInfo", about(name))
	if err != nil || !reply.Has(1) {
		return nil, cmp.Or(err, tree.ErrMissing)
	}
	return readStatus(reply.Message(1), path.Base(name)), nil
}

// List implements dfs.Protocol.
func (p *Protocol) List(ctx context.Context, name string) (infos []*tree.Info, err error) {
	for after := ""; ; after = infos[len(infos)-1].Base {
		reply, err := p.call(ctx, "getListing", about(name).Text(2, after).Bool(3, false))
		if err != nil || !reply.Has(1) {
			return nil, cmp.Or(err, tree.ErrMissing)
		}
		page := reply.Message(1)
		for _, status := range page.Messages(1) {
			infos = append(infos, readStatus(status, status.Text(2)))
		}
		if remaining := page.Int(2); remaining == 0 || !page.Has(1) {
			return infos, nil
		}
	}
}

// Mkdirs implements dfs.Protocol.
func (p *Protocol) Mkdirs(ctx context.Context, name string, mode, umask fs.FileMode) error {
	return p.do(ctx, "mkdirs", about(name).Bytes(2, permission(mode&^umask)).Bool(3, true).Bytes(4, permission(mode)))
}

// Delete implements dfs.Protocol.
func (p *Protocol) Delete(ctx context.Context, name string, recursive bool) (bool, error) {
	reply, err := p.call(ctx, "delete", about(name).Bool(2, recursive))
	return reply.Bool(1), err
}

// Rename implements dfs.Protocol.
func (p *Protocol) Rename(ctx context.Context, from, to string, toTrash bool) error {
	const overwrite = false
	return p.do(ctx, "rename2", about(from).Text(2, to).Bool(3, overwrite).Bool(4, toTrash))
}

// SetTime implements dfs.Protocol.
func (p *Protocol) SetTime(ctx context.Context, name string, modified time.Time) error {
	const sameAccessTime = -1
	return p.do(ctx, "setTimes", about(name).Int(2, modified.UnixMilli()).Int(3, sameAccessTime))
}

// SetPermission implements dfs.Protocol.
func (p *Protocol) SetPermission(ctx context.Context, name string, mode fs.FileMode) error {
	return p.do(ctx, "setPermission", about(name).Bytes(2, permission(mode)))
}

// SetGroup implements dfs.Protocol.
func (p *Protocol) SetGroup(ctx context.Context, name, group string) error {
	return p.do(ctx, "setOwner", about(name).Text(3, group))
}

// SetReplication implements dfs.Protocol.
func (p *Protocol) SetReplication(ctx context.Context, name string, copies int) error {
	return p.do(ctx, "setReplication", about(name).Int(2, int64(copies)))
}

// TrashRoot implements dfs.Protocol.
func (p *Protocol) TrashRoot(ctx context.Context, name string) (string, error) {
	user, err := dfs.ActingUser(p.site, p.user)
	if err != nil {
		return "", err
	}
	// Nothing can be moved out of an encryption zone, so each has a trash of its own.
	reply, err := p.call(ctx, "getEZForPath", about(path.Dir(name)))
	if errors.Is(err, storage.ErrUnavailable) {
		return "", err
	} else if zone := reply.Message(1).Text(2); zone != "" {
		return path.Join(zone, ".Trash", user), nil
	}
	return path.Join(dfs.Homes(p.site.Conf.Get), user, ".Trash"), nil
}
