import * as Radix from "@radix-ui/react-dropdown-menu";
import { Ellipsis, type LucideIcon } from "lucide-react";
import { type ReactElement, useRef } from "react";
import { IconButton } from "./Button";
import "./Menu.css";

export interface MenuItem {
  label: string;
  icon?: LucideIcon;
  danger?: boolean;
  disabled?: boolean;
  run: () => void;
}

/** Opens from `trigger`, or from a "…" button named by `label`. */
export function Menu(props: { label: string; trigger?: ReactElement; items: (MenuItem | "separator")[] }) {
  const chosen = useRef<MenuItem>(undefined);
  // An item runs once the trigger has the focus back, so that a dialog that it opens returns the focus there.
  function runChosen() {
    const item = chosen.current;
    chosen.current = undefined;
    if (item) queueMicrotask(item.run);
  }
  return (
    <Radix.Root modal={false}>
      <Radix.Trigger asChild>
        {props.trigger ?? <IconButton label={props.label} icon={Ellipsis} />}
      </Radix.Trigger>
      <Radix.Content className="menu" align="end" sideOffset={4} loop onCloseAutoFocus={runChosen}>
        {props.items.map((item, index) =>
          item === "separator" ? (
            <Radix.Separator key={index} />
          ) : (
            <Radix.Item
              key={item.label}
              className="row"
              data-tone={item.danger ? "danger" : undefined}
              disabled={item.disabled}
              onSelect={() => {
                chosen.current = item;
              }}
            >
              {item.icon && <item.icon />}
              {item.label}
            </Radix.Item>
          ),
        )}
      </Radix.Content>
    </Radix.Root>
  );
}
