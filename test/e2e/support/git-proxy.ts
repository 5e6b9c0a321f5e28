import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';

const SETUP = 'git init -q; echo cloned > a.txt; git add .; git -c user.name=a -c user.email=a@b commit -qm first';
const PATH = '/git.example/team/project.git/';

/** Stands in for a CORS proxy and for the host behind it, which has one repository, served by the real git. */
export async function startGitProxy() {
  const cwd = mkdtempSync(join(tmpdir(), 'tabshell-remote-'));
  execFileSync('sh', ['-c', SETUP], { cwd });
  const server = createServer(async (request, response) => {
    response.setHeader('access-control-allow-origin', '*').setHeader('access-control-allow-headers', '*');
    if (request.method === 'OPTIONS') return response.end();
    if (!request.url.startsWith(PATH)) return response.writeHead(404).end();
    const isListing = request.method === 'GET';
    const args = ['upload-pack', '--stateless-rpc', ...(isListing ? ['--advertise-refs'] : []), '.'];
    const answer = execFileSync('git', args, { cwd, input: await buffer(request) });
    response.setHeader('content-type', `application/x-git-upload-pack-${isListing ? 'advertisement' : 'result'}`);
    if (isListing) response.write('001e# service=git-upload-pack\n0000');
    response.end(answer);
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    close() {
      server.close().closeAllConnections();
      rmSync(cwd, { recursive: true });
    },
  };
}
