// Package hbase gets delegation tokens from HBase, and does nothing else with it.
package hbase

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"net"
	"strconv"
	"time"

	"github.com/go-zookeeper/zk"

	"github.com/howdah-dev/howdah/internal/hadoop"
	"github.com/howdah-dev/howdah/internal/hadoop/wire"
	"github.com/howdah-dev/howdah/internal/hive/link"
)

const timeout = time.Minute

// Token returns a token with which its holder is user. conf is hbase-site.xml, and our principal must be a proxy user there.
func Token(ctx context.Context, site *hadoop.Site, conf *hadoop.Conf, user string) (hadoop.Token, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	host, port, err := findMeta(ctx, conf)
	if err != nil {
		return hadoop.Token{}, err
	}
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", net.JoinHostPort(host, port))
	if err != nil {
		return hadoop.Token{}, link.Unavailable(err)
	}
	defer func() { _ = conn.Close() }()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()

	// Any region will do, since each has the coprocessor.
	const byName = 1
	request := wire.Message{}.Bytes(1, wire.Message{}.Int(1, byName).Text(2, "hbase:meta,,1")).
		Bytes(2, wire.Message{}.Text(1, "").Text(2, "AuthenticationService").Text(3, "GetAuthenticationToken").Text(4, ""))
	login := link.Kerberos(site, cmp.Or(conf.Get("hbase.regionserver.kerberos.principal"), "hbase/_HOST"), host, link.AnyProtection)
	reply, err := call(ctx, conn, login, user, request)
	if err != nil {
		return hadoop.Token{}, fmt.Errorf("the region server %s: %w", host, link.Classify(err))
	}
	// The service is the cluster's id, by which a client picks the token.
	token := reply.Message(2).Message(2).Message(1)
	if !token.Has(1) {
		return hadoop.Token{}, errors.New("the region server's reply holds no token")
	}
	return hadoop.Token{Identifier: token.Bytes(1), Password: token.Bytes(2), Kind: "HBASE_AUTH_TOKEN", Service: token.Text(3)}, nil
}

type silent struct{}

func (silent) Printf(string, ...any) {}

// findMeta asks ZooKeeper which server has the table of regions.
func findMeta(ctx context.Context, conf *hadoop.Conf) (host, port string, err error) {
	quorum := conf.List("hbase.zookeeper.quorum")
	for i, server := range quorum {
		if _, _, err := net.SplitHostPort(server); err != nil {
			quorum[i] = net.JoinHostPort(server, cmp.Or(conf.Get("hbase.zookeeper.property.clientPort"), "2181"))
		}
	}
	keeper, _, err := zk.Connect(quorum, timeout, zk.WithLogger(silent{}))
	if err != nil {
		return "", "", fmt.Errorf("hbase.zookeeper.quorum: %w", err)
	}
	defer keeper.Close()
	defer context.AfterFunc(ctx, keeper.Close)()
	data, _, err := keeper.Get(cmp.Or(conf.Get("zookeeper.znode.parent"), "/hbase") + "/meta-region-server")
	if err != nil {
		return "", "", link.Unavailable(fmt.Errorf("find HBase through ZooKeeper: %w", err))
	}
	// The node holds 0xFF, its writer's name after that name's length, "PBUF", and a message.
	const before, magic = 5, 4
	if len(data) > before {
		if start := before + int64(binary.BigEndian.Uint32(data[1:])) + magic; start < int64(len(data)) {
			if location, err := wire.Parse(data[start:]); err == nil && location.Has(1) {
				return location.Message(1).Text(1), strconv.FormatInt(location.Message(1).Int(2), 10), nil
			}
		}
	}
	return "", "", errors.New("what ZooKeeper holds is not the place of a region server")
}
