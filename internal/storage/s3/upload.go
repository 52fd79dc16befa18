package s3

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"time"

	awss3 "github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
)

// abortTimeout bounds the clearing up after an upload that failed.
const abortTimeout = 10 * time.Second

// upload is an object that is made of parts.
type upload struct {
	*Bucket
	ctx   context.Context
	key   string
	id    *string
	parts []types.CompletedPart
}

// begin takes the headers of the object to be made.
func (u *upload) begin(request *awss3.CreateMultipartUploadInput) error {
	request.Bucket, request.Key, request.ServerSideEncryption, request.SSEKMSKeyId = &u.name, &u.key, u.encryption, u.encryptionKey
	begun, err := u.client.CreateMultipartUpload(u.ctx, request, u.inRegion(u.ctx))
	if err == nil {
		u.id = begun.UploadId
	}
	return u.explain(u.ctx, err)
}

func (u *upload) nextPart() *int32 { return new(int32(len(u.parts) + 1)) }

func (u *upload) add(tag *string) {
	u.parts = append(u.parts, types.CompletedPart{PartNumber: u.nextPart(), ETag: tag})
}

func (u *upload) complete(ifNoneMatch *string) error {
	_, err := u.client.CompleteMultipartUpload(u.ctx, &awss3.CompleteMultipartUploadInput{
		Bucket: &u.name, Key: &u.key, UploadId: u.id, IfNoneMatch: ifNoneMatch, MultipartUpload: &types.CompletedMultipartUpload{Parts: u.parts},
	}, u.inRegion(u.ctx))
	if err == nil {
		u.id = nil
	}
	return u.explain(u.ctx, err)
}

// abort drops the parts of an upload that was not completed, which would be charged for and never seen.
func (u *upload) abort() {
	if u.id == nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(u.ctx), abortTimeout)
	defer cancel()
	// The error that led here is the one to report.
	_, _ = u.client.AbortMultipartUpload(ctx, &awss3.AbortMultipartUploadInput{Bucket: &u.name, Key: &u.key, UploadId: u.id}, u.inRegion(ctx))
	u.id = nil
}

// writer holds at most one part in memory.
type writer struct {
	upload
	buffer []byte
	err    error
}

func (w *writer) Write(data []byte) (int, error) {
	written := 0
	for w.err == nil && written < len(data) {
		if int64(len(w.buffer)) == w.partSize {
			w.err = w.sendPart()
			continue
		}
		taken := min(len(data)-written, int(w.partSize)-len(w.buffer))
		w.buffer, written = append(w.buffer, data[written:written+taken]...), written+taken
	}
	if w.err != nil {
		w.abort()
	}
	return written, w.err
}

func (w *writer) sendPart() error {
	if len(w.parts) == mostParts {
		return fmt.Errorf("it is larger than the limit of %d parts; raise fs.s3a.multipart.size", mostParts)
	}
	if w.id == nil {
		if err := w.begin(&awss3.CreateMultipartUploadInput{}); err != nil {
			return err
		}
	}
	part, err := w.client.UploadPart(w.ctx, &awss3.UploadPartInput{
		Bucket: &w.name, Key: &w.key, UploadId: w.id, PartNumber: w.nextPart(), Body: bytes.NewReader(w.buffer),
	}, w.inRegion(w.ctx))
	if err == nil {
		w.add(part.ETag)
		w.buffer = w.buffer[:0]
	}
	return w.explain(w.ctx, err)
}

func (w *writer) Flush() error { return w.err }

func (w *writer) Close() error {
	err := w.err
	w.err = fs.ErrClosed
	defer w.abort()
	switch {
	case err != nil:
		return err
	case w.id == nil:
		return w.putNew(w.ctx, w.key, w.buffer)
	}
	if err := w.sendPart(); err != nil {
		return err
	}
	return thereIfBeaten(w.complete(w.ifNew()))
}
