export const digests = {
  sha256sum: 'sha256sum access.log book.txt',
  md5sum: 'md5sum access.log book.txt',
  'sha1sum of a tree': 'sha1sum repo/*/*/* > out',
  cksum: 'cksum access.log book.txt',
};

/** Compressors may differ in their bytes, so what they make is read back: `check` runs after the timed script. */
export const archives = {
  gzip: { script: 'gzip -c access.log > packed', check: 'gzip -dc packed > out' },
  gunzip: { setUp: 'gzip -c access.log > log.gz', script: 'gunzip -c log.gz > out' },
  'tar -c and -t': 'tar -cf plain.tar repo && tar -tf plain.tar | sort > out',
  'tar -cz': { script: 'tar -czf packed repo', check: 'tar -tzf packed | sort > out' },
  'tar -xz': {
    setUp: 'tar -czf repo.tgz repo',
    script: 'mkdir x && tar -xzf repo.tgz -C x && cat x/repo/pkg1/*/* > out && rm -r x',
  },
  'zip and unzip': 'zip -qr r.zip repo && unzip -q r.zip -d x && cat x/repo/pkg1/*/* > out && rm -r x r.zip',
  'tar and unzip of named members': {
    setUp: 'tar -cf named.tar repo; rm -f named.zip; zip -qr named.zip repo',
    script: 'tar -tf named.tar repo/*/*/* | wc -l; unzip -p named.zip repo/*/*/* | wc -l',
  },
  xz: 'head -$((N/10)) access.log | xz | xz -d > out',
  bzip2: 'head -$((N/5)) access.log | bzip2 | bzip2 -d > out',
  zstd: 'zstd -qc access.log | zstd -qd > out',
};
