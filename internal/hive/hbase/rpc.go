package hbase

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/howdah-dev/howdah/internal/hadoop/sasl"
	"github.com/howdah-dev/howdah/internal/hadoop/wire"
	"github.com/howdah-dev/howdah/internal/hive/link"
)

const (
	// preamble ends in the protocol's version, and the code for Kerberos.
	preamble = "HBas\x00\x51"
	maxReply = 1 << 20
)

// call makes one call to a coprocessor, as user.
func call(ctx context.Context, conn io.ReadWriter, login link.Login, user string, request wire.Message) (wire.Fields, error) {
	mechanism, err := signIn(ctx, conn, login)
	if err != nil {
		return nil, err
	}
	protected := mechanism.Protection() != sasl.Authentication
	greeting := wire.Message{}.Bytes(1, wire.Message{}.Text(1, user)).Text(2, "ClientService")
	for _, message := range [][]byte{greeting, wire.AppendDelimited(nil, wire.Message{}.Int(1, 0).Text(3, "ExecService").Bool(4, true), request)} {
		if message = framed(message); protected {
			if message, err = mechanism.Wrap(message); err != nil {
				return nil, err
			}
			message = framed(message)
		}
		if _, err := conn.Write(message); err != nil {
			return nil, err
		}
	}
	reply, err := readFrame(conn)
	if err == nil && protected {
		if reply, err = mechanism.Unwrap(reply); err == nil {
			reply, err = readFrame(bytes.NewReader(reply))
		}
	}
	if err != nil {
		return nil, err
	}
	header, reply, err := wire.ParseDelimited(reply)
	if err != nil {
		return nil, err
	}
	if header.Has(2) {
		return nil, thrown(header.Message(2).Text(1), header.Message(2).Text(2))
	}
	result, _, err := wire.ParseDelimited(reply)
	return result, err
}

func signIn(ctx context.Context, conn io.ReadWriter, login link.Login) (sasl.Mechanism, error) {
	mechanism, _, response, err := login(ctx)
	if err != nil {
		return nil, err
	}
	for message := []byte(preamble); ; message = nil {
		if _, err := conn.Write(append(message, framed(response)...)); err != nil || mechanism.Protection() != "" {
			return mechanism, err
		}
		var status uint32
		if err := binary.Read(conn, binary.BigEndian, &status); err != nil {
			return nil, err
		}
		challenge, err := readFrame(conn)
		if err != nil {
			return nil, err
		}
		if status != 0 {
			reason, _ := readFrame(conn) // the exception's class says enough without it
			return nil, thrown(string(challenge), string(reason))
		}
		if response, err = mechanism.Step(challenge); err != nil {
			return nil, err
		}
	}
}

func thrown(class, trace string) error {
	reason, _, _ := strings.Cut(strings.TrimPrefix(trace, class+": "), "\n")
	err := errors.New(class + ": " + reason)
	for _, passing := range []string{"NotServingRegion", "RegionMoved", "RegionOpening", "ServerNotRunningYet", "RegionServerStopped", "CallQueueTooBig"} {
		if strings.Contains(class, passing) {
			return link.Unavailable(err)
		}
	}
	return err
}

func framed(content []byte) []byte {
	return append(binary.BigEndian.AppendUint32(nil, uint32(len(content))), content...)
}

func readFrame(from io.Reader) ([]byte, error) {
	var size uint32
	if err := binary.Read(from, binary.BigEndian, &size); err != nil {
		return nil, err
	}
	if size > maxReply {
		return nil, fmt.Errorf("a reply of %d bytes is none of HBase's under Kerberos", size)
	}
	content := make([]byte, size)
	_, err := io.ReadFull(from, content)
	return content, err
}
