// VS Code asks one call hierarchy provider only, the one whose selector fits best. The wildcard
// selector fits worst, so knockon serves just the languages for which no other provider exists.

import * as vscode from "vscode";
import {
  CallHierarchyIncomingCallsRequest, CallHierarchyOutgoingCallsRequest, CallHierarchyPrepareRequest, type LanguageClient,
} from "vscode-languageclient/node";
import { isServed } from "./languages";

export function registerCallHierarchy(client: LanguageClient): vscode.Disposable {
  const { code2ProtocolConverter: send, protocol2CodeConverter: receive } = client;
  return vscode.languages.registerCallHierarchyProvider(
    { language: "*" },
    {
      async prepareCallHierarchy(document, position, token) {
        if (!isServed(document)) return null;
        const params = send.asTextDocumentPositionParams(document, position);
        return receive.asCallHierarchyItems(await client.sendRequest(CallHierarchyPrepareRequest.type, params, token));
      },
      async provideCallHierarchyIncomingCalls(item, token) {
        const params = { item: send.asCallHierarchyItem(item) };
        return receive.asCallHierarchyIncomingCalls(await client.sendRequest(CallHierarchyIncomingCallsRequest.type, params, token));
      },
      async provideCallHierarchyOutgoingCalls(item, token) {
        const params = { item: send.asCallHierarchyItem(item) };
        return receive.asCallHierarchyOutgoingCalls(await client.sendRequest(CallHierarchyOutgoingCallsRequest.type, params, token));
      },
    },
  );
}
