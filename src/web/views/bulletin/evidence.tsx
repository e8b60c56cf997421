import type { Exhibit } from "../../../account/evidence.ts";

/** A held call's evidence. It decides the ruling, so none of it is folded away. */
export const Evidence = ({ lead, exhibits }: { lead: string; exhibits: Exhibit[] }) => (
  <div class="stack evidence">
    <p class="muted">{lead}</p>
    {exhibits.map(({ heading, text, remark }) => (
      <div key={heading}>
        <strong>{heading}</strong>
        {text !== null && (
          <pre class="attached" role="group" aria-label={heading} tabIndex={0}>
            <span>{text}</span>
          </pre>
        )}
        {remark && <p class="muted">{remark}</p>}
      </div>
    ))}
  </div>
);
