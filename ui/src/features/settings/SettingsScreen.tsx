import { Slot, useParts } from "@/app/parts";
import { Screen } from "@/kit";

export default function SettingsScreen() {
  return (
    <Screen title="Settings">
      <div className="scroll page stack">
        <Slot parts={useParts("settings")} props={{}} />
      </div>
    </Screen>
  );
}
