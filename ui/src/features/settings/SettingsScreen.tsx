import { Slot, useParts } from "@/app/parts";
import { Screen, Scroller } from "@/kit";

export default function SettingsScreen() {
  return (
    <Screen title="Settings">
      <Scroller label="Settings" className="page stack">
        <Slot parts={useParts("settings")} props={{}} />
      </Scroller>
    </Screen>
  );
}
