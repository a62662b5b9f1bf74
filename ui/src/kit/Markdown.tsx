import ReactMarkdown, { type Components } from "react-markdown";
import remarkGfm from "remark-gfm";
import "./Markdown.css";

// A model can be steered by the data that it reads, so nothing that it writes may load or lead anywhere.
const inert: Components = {
  a: ({ href, children }) => (!href || children === href ? children : [children, ` (${href})`]),
  img: ({ alt }) => `[image${alt ? `: ${alt}` : ""}]`,
  input: ({ checked }) => (checked ? "☑" : "☐"),
  table: ({ children }) => <table className="plain-table">{children}</table>,
  h1: "h3",
  h2: "h3",
};

/** HTML in the text is shown as it was written. Left out of the kit's index, so that the parser loads on demand. */
export function Markdown({ text }: { text: string }) {
  return (
    <div className="markdown">
      <ReactMarkdown remarkPlugins={[[remarkGfm, { singleTilde: false }]]} components={inert}>
        {text}
      </ReactMarkdown>
    </div>
  );
}
