// Package s3 is a bucket as Hadoop's S3A sees it: a folder is whatever has keys below it, or a key that ends in a slash.
package s3

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/ratelimit"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	awss3 "github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/howdah-dev/howdah/internal/storage"
	"github.com/howdah-dev/howdah/internal/storage/tree"
)

// Bucket is a storage.FileSystem. Every user has the same keys to it.
type Bucket struct {
	config
	name, root string
	client     *awss3.Client
	// found is the region, once it is known.
	found atomic.Pointer[string]
}

// New returns a bucket, or nil if nothing sets it up. setting looks a name up in Hadoop's configuration.
func New(name string, setting func(string) string, transport http.RoundTripper) (*Bucket, error) {
	setting = settingsOf(name, setting)
	keys, err := findCredentials(setting)
	if keys == nil {
		return nil, err
	}
	if name == "" || strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789._-") != "" {
		return nil, errors.New("an S3 address begins with a bucket's name alone, as in s3a://bucket/path")
	}
	b := &Bucket{name: name, root: "s3a://" + name}
	if b.config, err = readConfig(setting); err != nil {
		return nil, err
	}
	options := awss3.Options{
		Region: cmp.Or(b.region, usualRegion()), Credentials: keys, UsePathStyle: b.pathStyle,
		HTTPClient: &http.Client{Transport: transport, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }},
		// Callers back off for longer themselves.
		Retryer: retry.NewStandard(func(o *retry.StandardOptions) { o.MaxBackoff, o.RateLimiter = 500*time.Millisecond, ratelimit.None }),
		// Many stores other than Amazon's refuse the newer checksums.
		RequestChecksumCalculation: aws.RequestChecksumCalculationWhenRequired,
		ResponseChecksumValidation: aws.ResponseChecksumValidationWhenRequired,
	}
	if b.endpoint != "" {
		options.BaseEndpoint = &b.endpoint
	}
	if b.client = awss3.New(options); b.region != "" {
		b.found.Store(&b.region)
	}
	return b, nil
}

// inRegion is the option that sends a call to the bucket's region. Amazon names that even when it refuses the question.
func (b *Bucket) inRegion(ctx context.Context) func(*awss3.Options) {
	if b.found.Load() == nil {
		answer, err := b.client.HeadBucket(ctx, &awss3.HeadBucketInput{Bucket: &b.name})
		if err == nil {
			b.found.Store(new(aws.ToString(answer.BucketRegion)))
		} else if refusal, ok := errors.AsType[*smithyhttp.ResponseError](err); ok && refusal.Response.Header.Get(regionHeader) != "" {
			b.found.Store(new(refusal.Response.Header.Get(regionHeader)))
		}
	}
	return func(o *awss3.Options) { o.Region = cmp.Or(aws.ToString(b.found.Load()), o.Region) }
}

const regionHeader = "X-Amz-Bucket-Region"

// errCondition is for a call whose If-Match or If-None-Match did not hold.
var errCondition = tree.Because(storage.ErrUnavailable, "it was changed by someone else meanwhile")

// explain turns an error of the client, which may be nil, into a cause.
func (b *Bucket) explain(ctx context.Context, err error) error {
	if err == nil {
		return nil
	}
	answer, answered := errors.AsType[*smithyhttp.ResponseError](err)
	refusal, refused := errors.AsType[smithy.APIError](err)
	if unsent, ok := errors.AsType[*smithyhttp.RequestSendError](err); ok {
		return b.unreachable(ctx, unsent.Err)
	} else if _, invalid := errors.AsType[smithy.InvalidParamsError](err); invalid {
		return err
	} else if !answered || !refused {
		return b.unreachable(ctx, err)
	}
	if region := answer.Response.Header.Get(regionHeader); region != "" && answer.HTTPStatusCode() == http.StatusMovedPermanently {
		return fmt.Errorf("the bucket is in the region %s; set fs.s3a.endpoint.region and fs.s3a.endpoint to match", region)
	}
	return b.refusal(answer.HTTPStatusCode(), refusal.ErrorCode(), refusal.ErrorMessage())
}

func (b *Bucket) unreachable(ctx context.Context, err error) error {
	return tree.Unreachable(ctx, "S3 at "+cmp.Or(b.endpoint, "Amazon"), err)
}

func (b *Bucket) refusal(status int, code, message string) error {
	text := strings.TrimSuffix("S3 answered "+code+": "+message, ": ")
	switch {
	case code == "NoSuchBucket": // this says nothing of the data, so it does not count as not there
		return fmt.Errorf("there is no bucket named %s", b.name)
	case code == "NoSuchKey" || code == "NotFound":
		return tree.ErrMissing
	case status == http.StatusPreconditionFailed || code == "ConditionalRequestConflict":
		return errCondition
	case status == http.StatusForbidden || status == http.StatusUnauthorized || code == "AccessDenied":
		return tree.Because(fs.ErrPermission, text)
	case status >= 500 && status != http.StatusNotImplemented || status == http.StatusTooManyRequests,
		code == "SlowDown" || code == "InternalError" || code == "RequestTimeout" || code == "OperationAborted":
		return tree.Because(storage.ErrUnavailable, text)
	}
	return errors.New(text)
}

func (b *Bucket) failed(operation, name string, err error) error {
	return tree.Failed(operation, b.root+name, err)
}

func key(name string) string { return name[1:] }

// prefix returns what the keys in a folder begin with, which is also the key of its marker.
func prefix(name string) string { return strings.TrimPrefix(name[1:]+"/", "/") }

// Chmod implements storage.FileSystem. As in S3A it does nothing.
func (b *Bucket) Chmod(context.Context, string, fs.FileMode) error { return nil }

// Chgrp implements storage.FileSystem. As in S3A it does nothing.
func (b *Bucket) Chgrp(context.Context, string, string) error { return nil }

// SetReplication implements storage.FileSystem. As in S3A it does nothing.
func (b *Bucket) SetReplication(context.Context, string, int) error { return nil }

// BlockSize implements storage.FileSystem.
func (b *Bucket) BlockSize(ctx context.Context, name string) (int64, error) {
	info, err := b.stat(ctx, name)
	if err != nil {
		return 0, b.failed("stat", name, err)
	}
	return info.BlockSize, nil
}

// Version implements storage.FileSystem.
func (b *Bucket) Version(info fs.FileInfo) string {
	if known, ok := info.(*tree.Info); ok && known.ID != "" && !known.IsDir() {
		return fmt.Sprint(known.ID, " ", known.Length)
	}
	return ""
}
