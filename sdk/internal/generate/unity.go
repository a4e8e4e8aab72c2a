package main

import (
	"crypto/sha256"
	"fmt"
	"path"
	"strings"
)

// unityAssets is all that the Unity package holds. Unity ignores whatever has no .meta file in a package from a git URL.
var unityAssets = strings.Fields(`package.json Runtime Runtime/Lineup.Client.asmdef
	Runtime/Api.cs Runtime/Api.g.cs Runtime/Assignment.cs Runtime/AttributeValue.cs Runtime/Callbacks.cs Runtime/ClientOptions.cs
	Runtime/Credential.cs Runtime/EventParser.cs Runtime/EventStream.cs Runtime/Fields.cs Runtime/FindMatchOptions.cs
	Runtime/GameLoopContext.cs Runtime/Json.cs Runtime/JsonParser.cs Runtime/LineupClient.cs Runtime/LineupException.cs
	Runtime/Messages.g.cs Runtime/Pinger.cs Runtime/PlayerClient.cs Runtime/PlayerClient.Parties.cs Runtime/PlayerClient.Search.cs
	Runtime/ReadyCheckPrompt.cs Runtime/Reasons.g.cs Runtime/Retries.cs Runtime/Route.cs Runtime/ServerClient.cs Runtime/ServerMatch.cs
	Runtime/Tasks.cs Runtime/Wire.g.cs`)

func init() {
	for _, asset := range unityAssets {
		files[csharpPackage+asset+".meta"] = func(*api) string {
			// A guid must be the same in every release, and unlike that of any other package's asset.
			guid := sha256.Sum256([]byte("com.lineup-mm.client/" + asset))
			meta := fmt.Sprintf("fileFormatVersion: 2\nguid: %x\n", guid[:16])
			if path.Ext(asset) == "" {
				meta += "folderAsset: yes\n"
			}
			return meta
		}
	}
}
