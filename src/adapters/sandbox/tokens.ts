const NAME = '(token|password|passphrase|secret|_auth|authident|extraheader|api[._-]?key)';
/** As in INI, TOML, YAML and properties files, and yarn's `"name" "value"`. */
const SETTING = new RegExp(`^[ \\t]*[^\\s=\\[<]*${NAME}("?[ \\t]*[=:]|"[ \\t]+").*$`, 'gim');
const INLINE_SETTING = new RegExp(`(${NAME}[ \\t]*=[ \\t]*")[^"\\n]*`, 'gi');
const XML_ELEMENT = /(<(password|passphrase)>)[^<]*/g;
const URL_LOGIN = /(https?:\/\/)[^\s/"']+@/g;

/** A settings file as a command may see it: still valid, with its registries, and with no login. */
export function withoutTokens(text: string): string {
  return text
    .replace(SETTING, '')
    .replace(INLINE_SETTING, '$1')
    .replace(XML_ELEMENT, '$1')
    .replace(URL_LOGIN, '$1');
}
