package hive

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"

	"github.com/howdah-dev/howdah/internal/hive/metastore"
)

// Metastores returns the addresses of those that are set up.
func (s *Site) Metastores() []string {
	return slices.Compact(slices.Sorted(slices.Values(s.metastores)))
}

// CheckMetastore signs in to one as user, and asks it a question.
func (s *Site) CheckMetastore(ctx context.Context, address, user string) error {
	return s.AsUser(ctx, address, user, func(client *metastore.Client) error {
		if _, err := client.Table(ctx, "default", "howdah_doctor"); !errors.Is(err, metastore.ErrNoTable) {
			return err
		}
		return nil
	})
}

// CheckServers says which of the HiveServer2 addresses take a connection, or "" if none is set up.
// It does not sign in, since each action says how. A host needs one open port: hive-site.xml gives one for each transport.
func (s *Site) CheckServers(ctx context.Context) (string, error) {
	var open []string
	failures := map[string]error{}
	for _, address := range slices.Compact(slices.Sorted(slices.Values(s.servers))) {
		host, _, _ := net.SplitHostPort(address)
		conn, err := new(net.Dialer).DialContext(ctx, "tcp", address)
		if err == nil {
			open, failures[host] = append(open, address), conn.Close()
		} else if _, tried := failures[host]; !tried {
			failures[host] = err
		}
	}
	for _, err := range failures {
		if err != nil {
			return "", err
		}
	}
	if open == nil {
		return "", nil
	}
	return fmt.Sprintf("takes connections at %s", strings.Join(open, ", ")), nil
}
