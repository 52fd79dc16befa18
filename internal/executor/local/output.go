package local

import (
	"cmp"
	"io"
	"os"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

// output carries a command's output to its log in constant memory. The command gets pipes
// rather than the file itself, or a script's "> /dev/stderr" would truncate the log.
type output struct {
	command *Command
	// stdout and stderr are the command's ends, which are one unless standard output is captured.
	stdout, stderr int
	readers        []*os.File

	mu         sync.Mutex
	log        *os.File
	logErr     error
	captured   []byte
	overflowed bool
}

var buffers = sync.Pool{New: func() any { return new([64 << 10]byte) }}

func newOutput(command *Command) (o *output, err error) {
	o = &output{command: command}
	if o.stdout, err = o.addPipe(); err != nil {
		return nil, err
	}
	if o.stderr = o.stdout; command.Capture != "" {
		if o.stderr, err = o.addPipe(); err != nil {
			_, _ = syscall.Close(o.stdout), o.readers[0].Close()
			return nil, err
		}
	}
	return o, nil
}

func (o *output) addPipe() (int, error) {
	reader, writer, err := pipe()
	if err != nil {
		return 0, err
	}
	_ = syscall.SetNonblock(reader, true) // if it stays blocking, it costs a thread and no more
	o.readers = append(o.readers, os.NewFile(uintptr(reader), "output"))
	return writer, nil
}

// drain lets go of the command's ends, and returns a channel that closes when every process has too.
func (o *output) drain() <-chan struct{} {
	if _ = syscall.Close(o.stdout); o.stderr != o.stdout {
		_ = syscall.Close(o.stderr)
	}
	drained := make(chan struct{})
	var open atomic.Int32
	open.Store(int32(len(o.readers)))
	for i, reader := range o.readers {
		go func() {
			o.copy(reader, i == 0 && o.command.Capture != "")
			if _ = reader.Close(); open.Add(-1) == 0 {
				close(drained)
			}
		}()
	}
	return drained
}

func (o *output) copy(from io.Reader, capture bool) {
	buffer, _ := buffers.Get().(*[64 << 10]byte)
	defer buffers.Put(buffer)
	for {
		size, err := from.Read(buffer[:])
		if err != nil {
			return
		}
		o.write(buffer[:size], capture)
	}
}

// write goes on reading when the log cannot be written, so that a full disk does not hang the command.
func (o *output) write(data []byte, capture bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.overflowed = o.overflowed || capture && len(o.captured)+len(data) > o.command.CaptureLimit; capture && !o.overflowed {
		o.captured = append(o.captured, data...)
	}
	if o.log == nil && o.logErr == nil {
		o.log, o.logErr = os.OpenFile(o.command.Log, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	}
	if o.logErr == nil {
		_, o.logErr = o.log.Write(data)
	}
}

func (o *output) note(text string) { o.write([]byte("howdah: "+text+"\n"), false) }

// close notes in exit whatever could not be kept.
func (o *output) close(drained <-chan struct{}, exit *Exit) {
	select {
	case <-drained:
	default: // the attempt was stopped, and something outside it may hold the pipe
		for _, reader := range o.readers {
			_ = reader.SetReadDeadline(time.Now().Add(lingerNotice))
		}
		<-drained
	}
	if o.log != nil {
		o.logErr = cmp.Or(o.logErr, o.log.Close())
	}
	if o.logErr != nil {
		exit.Reason = "its log is incomplete: " + o.logErr.Error()
	}
	exit.Overflowed = o.overflowed
}
