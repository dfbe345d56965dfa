import { formatCount } from "@chalkline/reports/format";
import type { ReactNode } from "react";
import { executeQuery } from "../api/client.ts";
import { graphql } from "../api/graphql.ts";
import { ActionForm } from "../components/action-form.tsx";
import { Facts } from "../components/content.tsx";
import { InputField, TextAreaField } from "../components/fields.tsx";
import { Card } from "../components/layout.tsx";
import { verifyAudit } from "../review/actions.ts";
import { buildDataUrl } from "../text/url.ts";

const CHECKPOINT = graphql(`
  query Checkpoint {
    checkpoint {
      size
      rootHash
      signedNote
      keyFingerprint
    }
  }
`);

export async function Checkpoint(): Promise<ReactNode> {
  const { size, rootHash, signedNote, keyFingerprint } = (await executeQuery(CHECKPOINT, {})).checkpoint;
  return (
    <Card
      title="Signed checkpoint"
      description="Keep a copy somewhere else. With it you can later prove that no earlier entry was changed or removed."
      actions={
        signedNote && (
          <a
            className="button"
            href={buildDataUrl("text/plain", signedNote)}
            download={`checkpoint-${size}.txt`}
          >
            Save the checkpoint
          </a>
        )
      }
    >
      <Facts
        items={[
          { label: "Entries covered", value: formatCount(size) },
          { label: "Root hash", value: <code>{rootHash}</code> },
          { label: "Key fingerprint", value: <code>{keyFingerprint}</code> },
        ]}
      />
      <ActionForm action={verifyAudit} submit="Verify" variant="primary">
        <details>
          <summary>Compare with a checkpoint that you kept</summary>
          <div className="stack">
            <InputField label="The saved file" name="checkpointFile" type="file" />
            <TextAreaField
              label="Or the saved checkpoint's text"
              name="checkpoint"
              rows={5}
              spellCheck={false}
            />
          </div>
        </details>
      </ActionForm>
    </Card>
  );
}
