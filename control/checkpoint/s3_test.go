package checkpoint_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tickwire/tickwire/control/checkpoint"
	"github.com/tickwire/tickwire/internal/tooltest"
)

const identities = `{"identities":[{"name":"test","credentials":[{"accessKey":"id","secretKey":"secret"}],"actions":["Admin","Read","Write","List"]}]}`

// seaweed starts an S3 server on loopback, with a bucket named "games". Its
// writes wait until it is 15 s old, when it starts to add volumes.
func seaweed(t *testing.T) (address string, stop func()) {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "s3.json"), []byte(identities), 0o600))
	args := strings.Fields(`server -dir=. -ip=127.0.0.1 -master.telemetry=false -master.peers=none -master.volumeSizeLimitMB=1000 -volume.max=32
		-volume.minFreeSpace=0 -filer.localSocket=filer.sock -s3 -s3.config=s3.json -s3.localSocket=s3.sock -s3.port.iceberg=0`)
	ports := tooltest.FreePorts(t, 8)
	for i, part := range []string{"s3", "master", "volume", "filer"} {
		args = append(args, fmt.Sprintf("-%s.port=%s", part, ports[2*i]), fmt.Sprintf("-%s.port.grpc=%s", part, ports[2*i+1]))
	}
	server := exec.CommandContext(t.Context(), tooltest.Need(t, "weed"), args...)
	server.Dir, server.Env = dir, []string{"HOME=" + dir, "TMPDIR=" + dir}
	require.NoError(t, server.Start())
	stop = func() { _, _ = server.Process.Kill(), server.Wait() }
	t.Cleanup(stop)

	address = "127.0.0.1:" + ports[0]
	client, err := minio.New(address, &minio.Options{Creds: credentials.NewStaticV4("id", "secret", ""), Region: "us-east-1", MaxRetries: 1})
	require.NoError(t, err)
	require.EventuallyWithT(t, func(c *assert.CollectT) {
		_ = client.MakeBucket(t.Context(), "games", minio.MakeBucketOptions{}) // the write tells whether it is there
		_, err := client.PutObject(t.Context(), "games", "ready", strings.NewReader("yes"), 3, minio.PutObjectOptions{})
		assert.NoError(c, err)
	}, 2*time.Minute, 100*time.Millisecond)
	return address, stop
}

func TestS3(t *testing.T) {
	address, stop := seaweed(t)
	t.Setenv("AWS_ACCESS_KEY_ID", "id")
	t.Setenv("AWS_SECRET_ACCESS_KEY", "secret")
	t.Setenv("AWS_SESSION_TOKEN", "")
	open := func(place string) (checkpoint.Store, error) {
		return checkpoint.Open(t.Context(), "s3://"+place+"?endpoint=http://"+address)
	}
	store, err := open("games/eu/checkpoints/")
	require.NoError(t, err)
	testStore(t, store)

	_, err = open("id:wrong@games")
	require.ErrorContains(t, err, "SignatureDoesNotMatch")
	_, err = open("missing")
	require.ErrorContains(t, err, "NoSuchBucket")
	root, err := open("games")
	require.NoError(t, err)
	play(t, checkpoint.NewWriter(root, "long", 1), 3, 3)
	requireLoads(t, root, "long", 3)

	stop()
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	_, err = checkpoint.NewWriter(store, "long", 2).Write(ctx, time.Now(), imageAt(0))
	require.Error(t, err)
	_, err = checkpoint.Load(ctx, store, "long", nil)
	require.Error(t, err)
	require.NotErrorIs(t, err, checkpoint.ErrNone, "a store that is down is not an empty one")
	_, err = open("games")
	require.NoError(t, err, "a server may start while its store is down")
}
