/** The Node that is installed for a user who has none new enough. */
export const PRIVATE_NODE = '24.21.0';

/** 24.15 is the first in which `node:sqlite` loads without a warning. */
export function isSupportedNode(version: string = process.versions.node): boolean {
  const [major = 0, minor = 0] = version.split('.').map(Number);
  return major > 24 || (major === 24 && minor >= 15);
}
