import { McpServer } from '@modelcontextprotocol/server';
import { StdioServerTransport } from '@modelcontextprotocol/server/stdio';
import * as z from 'zod';

const PAGE = 500;

/** An MCP server with one tool, which lists records a page at a time. */
export async function serveList({ name, description, record, records }) {
  const server = new McpServer({ name, version: '1.0.0' });
  const tool = {
    description: `${description} Pass a page's next as offset, until next is null.`,
    inputSchema: z.object({ offset: z.number().min(0).optional() }),
    outputSchema: z.object({ records: z.array(record), next: z.number().nullable() }),
    annotations: { readOnlyHint: true },
  };
  server.registerTool(name, tool, ({ offset = 0 }) => {
    const end = offset + PAGE;
    const page = { records: records.slice(offset, end), next: end < records.length ? end : null };
    return { content: [{ type: 'text', text: JSON.stringify(page) }], structuredContent: page };
  });
  await server.connect(new StdioServerTransport());
}
