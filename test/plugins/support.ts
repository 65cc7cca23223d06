export const SHOUT = `export default (host) => {
  host.tool({ name: 'shout', description: 'Upper-cases text.', permission: 'read-only',
    input: { type: 'object', properties: { text: { type: 'string' } }, required: ['text'] },
    run: ({ text }) => text.toUpperCase() });
};
`;

/** A plugin with one tool, which gives the value of an expression. */
export const toolPlugin = (name, expression, head = '') => `${head}
export default (host, options) => {
  host.tool({ name: '${name}', description: 'A tool.', permission: 'read-only', run: () => ${expression} });
};
`;

/** All that the last request told the model. */
export const heard = ({ requests }, at = -1) => JSON.stringify(requests.at(at).body.messages);
