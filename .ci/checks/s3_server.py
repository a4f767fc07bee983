"""S3Proxy on loopback, serving a folder whose subfolders are its buckets."""

import socket
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def s3_server(jar, folder):
    """Gives Lance's options for the server."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        endpoint = f"http://127.0.0.1:{probe.getsockname()[1]}"
    Path("s3.properties").write_text(
        f"s3proxy.endpoint={endpoint}\ns3proxy.authorization=aws-v2-or-v4\n"
        "s3proxy.identity=test-key\ns3proxy.credential=test-secret\n"
        "jclouds.provider=filesystem\njclouds.identity=unused\njclouds.credential=unused\n"
        f"jclouds.filesystem.basedir={Path(folder).resolve()}\n"
    )
    log = Path("s3.log")
    with log.open("w") as output:
        command = ["java", "-Xmx256m", "-XX:TieredStopAtLevel=1", "-jar", jar, "--properties", "s3.properties"]
        server = subprocess.Popen(command, stdout=output, stderr=output)
    try:
        while "Started Server" not in log.read_text():
            assert server.poll() is None, log.read_text()
            time.sleep(0.1)
        yield {
            "access_key_id": "test-key",
            "secret_access_key": "test-secret",
            "region": "us-east-1",
            "endpoint": endpoint,
            "allow_http": "true",
        }
    finally:
        server.kill()
        server.wait()
