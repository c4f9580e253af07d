package checkpoint

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path"
	"strings"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
)

// attempts is low because the next checkpoint is a better retry than this one.
const attempts = 2

type bucket struct {
	client       *minio.Client
	name, prefix string
}

// openS3 returns the store at s3://BUCKET/PREFIX?endpoint=URL&region=NAME, in a
// bucket that exists. Without an endpoint it is Amazon's. The keys come from
// s3://ID:SECRET@BUCKET, or else from AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.
//
// It fails if the server refuses the keys or lacks the bucket. A server that does
// not answer is no error here, since a store that is down must not stop play.
func openS3(ctx context.Context, location string) (Store, error) {
	b, err := parseS3(location)
	if err != nil {
		return nil, fmt.Errorf("checkpoint: the S3 store: %w", err)
	}
	ctx, cancel := context.WithTimeout(ctx, DeltaEvery)
	defer cancel()
	_, err = b.List(ctx, folderPrefix)
	if refusal, ok := errors.AsType[minio.ErrorResponse](err); ok && refusal.StatusCode < 500 {
		return nil, fmt.Errorf("checkpoint: S3 bucket %q: %s: %w", b.name, refusal.Code, err)
	}
	return b, nil
}

func parseS3(location string) (*bucket, error) {
	u, err := url.Parse(location)
	if err != nil || u.Host == "" { // the parser's error would show the secret
		return nil, errors.New("its address must look like s3://BUCKET/PREFIX?endpoint=URL&region=NAME")
	}
	query := u.Query()
	for key := range query {
		if key != "endpoint" && key != "region" {
			return nil, fmt.Errorf("it takes endpoint and region, not %q", key)
		}
	}
	endpoint, err := url.Parse(cmp.Or(query.Get("endpoint"), "https://s3.amazonaws.com"))
	if err != nil || endpoint.Scheme != "http" && endpoint.Scheme != "https" || strings.Trim(endpoint.Path, "/") != "" {
		return nil, errors.New("its endpoint must look like https://HOST:PORT")
	}
	id, secret, token := os.Getenv("AWS_ACCESS_KEY_ID"), os.Getenv("AWS_SECRET_ACCESS_KEY"), os.Getenv("AWS_SESSION_TOKEN")
	if given, ok := u.User.Password(); ok {
		id, secret, token = u.User.Username(), given, ""
	}
	if id == "" || secret == "" {
		return nil, errors.New("set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY")
	}
	client, err := minio.New(endpoint.Host, &minio.Options{
		Creds: credentials.NewStaticV4(id, secret, token), Secure: endpoint.Scheme == "https",
		Region: cmp.Or(query.Get("region"), os.Getenv("AWS_REGION")), MaxRetries: attempts,
	})
	return &bucket{client, u.Host, strings.Trim(u.Path, "/")}, err
}

func (b *bucket) Put(ctx context.Context, folder, name string, record []byte) error {
	_, err := b.client.PutObject(ctx, b.name, path.Join(b.prefix, folder, name), bytes.NewReader(record), int64(len(record)),
		minio.PutObjectOptions{DisableMultipart: true, SendContentMd5: true})
	return err
}

func (b *bucket) Get(ctx context.Context, folder, name string) ([]byte, error) {
	object, _, _, err := minio.Core{Client: b.client}.GetObject(ctx, b.name, path.Join(b.prefix, folder, name), minio.GetObjectOptions{})
	if minio.ToErrorResponse(err).Code == minio.NoSuchKey {
		return nil, fs.ErrNotExist
	} else if err != nil {
		return nil, err
	}
	record, err := io.ReadAll(io.LimitReader(object, maxRecord))
	return record, errors.Join(err, object.Close())
}

func (b *bucket) List(ctx context.Context, folder string) (names []string, err error) {
	prefix := strings.TrimPrefix(path.Join(b.prefix, folder)+"/", "/")
	for object := range b.client.ListObjectsIter(ctx, b.name, minio.ListObjectsOptions{Prefix: prefix}) {
		if object.Err != nil {
			return nil, object.Err
		}
		names = append(names, path.Base(object.Key))
	}
	return names, ctx.Err() // a listing that is cut short just ends
}

func (b *bucket) Delete(ctx context.Context, folder, name string) error {
	return b.client.RemoveObject(ctx, b.name, path.Join(b.prefix, folder, name), minio.RemoveObjectOptions{})
}
